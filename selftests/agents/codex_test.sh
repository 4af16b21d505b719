#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 3600
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

# A model that Codex doesn't know gets its plain tools.
export CODEX_API_KEY=$KEY
ask() { confined codex -c features.enable_request_compression=false exec -m scripted "$1"; }

begin @openai/codex
scripted codex

LOGIN=.codex/auth.json
log_in() {
	jq -n --arg token "$1" '{auth_mode: "chatgpt", last_refresh: (now | todate),
		tokens: {id_token: $token, access_token: $token, refresh_token: "real-refresh-0",
			account_id: "account"}}' | save ~/$LOGIN
}
expire() { edit ~/$LOGIN ".tokens.access_token = \"$(token -1)\""; }
# The scripted model reads no zstd.
greet() { succeeds "$@" -c features.enable_request_compression=false exec -m scripted Hello; }
survives_refresh codex
has_no_secret

check 'a first run in a terminal, with a login that was made outside' '
	unset CODEX_API_KEY
	as_dev codex login --with-api-key <<<"$KEY"
	open
	enter "pinfold run -- codex -m scripted"
	press "[Tt]rust" Enter
	behaves "scripted"
	grep -aq "^POST api.openai.com/v1/responses.*Say something" $REMOTE/requests
	not test -e ~/.codex/config.toml

	test -d ~/.local/state/pinfold/agents/*/codex
	as_dev pinfold clean codex
	not test -e ~/.local/state/pinfold/agents/*/codex
	grep -q "$KEY" ~/.codex/auth.json'
end
