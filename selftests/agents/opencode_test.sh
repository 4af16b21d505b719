#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2317 # the cases call it
. "$(dirname "$0")/lib.sh"

ask() { ANTHROPIC_API_KEY=$KEY confined opencode run -m anthropic/claude-sonnet-4-5 "$1"; }

begin opencode-ai
scripted opencode

LOGIN=.local/share/opencode/auth.json
log_in() {
	jq -n '{openai: {type: "oauth", access: "expired", refresh: "real-refresh-0", expires: 1}}' |
		save ~/$LOGIN
}
expire() { edit ~/$LOGIN '.openai.expires = 1'; }
greet() { succeeds "$@" run -m openai/gpt-5.5 Hello; }
survives_refresh opencode
end
