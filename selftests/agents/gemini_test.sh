#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 3600
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

export GEMINI_API_KEY=$KEY GEMINI_MODEL=gemini-2.5-flash
ask() { GEMINI_CLI_TRUST_WORKSPACE=true confined gemini --yolo -p "$1"; }

# Here Ctrl-Z first means "undo", and then asks to be pressed again.
is_stopped() { is_shown Stopped || ! tmux send-keys C-z; }
stop() { await is_stopped; }

begin @google/gemini-cli
scripted gemini

log_in() {
	jq -n '{security: {auth: {selectedType: "oauth-personal"}}}' | save ~/.gemini/settings.json
	# With no expiry_date, it renews when the server turns the token down.
	jq -n --arg token "$1" '{access_token: $token, refresh_token: "real-refresh-0"}' |
		save ~/.gemini/oauth_creds.json
}
expire() { edit ~/.gemini/oauth_creds.json '.expiry_date = 1'; }
greet() { GEMINI_CLI_TRUST_WORKSPACE=true succeeds "$@" -p Hello; }
survives_refresh gemini
has_no_secret

check 'a key that was typed outside works, and its label never has it' '
	core=$(grep -l "^async function saveApiKey" "$AGENTS"/lib/node_modules/@google/gemini-cli/bundle/*.js | head -n 1)
	GEMINI_FORCE_FILE_STORAGE=true succeeds node -e "import(\"$core\").then(core => core.saveApiKey(\"$KEY\"))"
	jq -n "{security: {auth: {selectedType: \"gemini-api-key\"}}}" | save ~/.gemini/settings.json
	unset GEMINI_API_KEY
	ask Hello
	printed Finished
	not as_dev pinfold run --policy gemini -- sh -c "env | grep $KEY || cat ~/.gemini/gemini-credentials.json"
	[[ -z $(find ~/.local/state -name gemini-credentials.json) ]]'

check 'a first run in a terminal' '
	open
	enter "pinfold run -- gemini"
	press "Trust folder" Enter
	press "Use Gemini API Key" Enter
	press "Enter Gemini API Key" Enter
	behaves "Type your message"
	not test -e ~/.gemini'
end
