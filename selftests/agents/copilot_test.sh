#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016,SC2317 # the cases call it
. "$(dirname "$0")/lib.sh"

# GitHub's own service needs an account, so this is Copilot with another provider.
# There is no refresh to test: GitHub's login gives it one token, which doesn't expire.
export COPILOT_OFFLINE=true COPILOT_PROVIDER_TYPE=anthropic COPILOT_PROVIDER_API_KEY=$KEY \
	COPILOT_PROVIDER_BASE_URL=https://api.anthropic.com COPILOT_MODEL=claude-sonnet-4-5
ask() { FLAGS='--host api.anthropic.com' confined copilot --allow-all -p "$1"; }

begin @github/copilot
scripted copilot

check "its label never has the provider's key" '
	exits 0 as_dev pinfold run --policy copilot -- printenv COPILOT_PROVIDER_API_KEY
	printed Pinfold
	not printed "$KEY"'
end
