#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2317 # the cases call it
. "$(dirname "$0")/lib.sh"

ask() { ANTHROPIC_API_KEY=$KEY confined opencode run -m anthropic/claude-sonnet-4-5 "$1"; }

begin opencode-ai
scripted opencode
end
