#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016,SC2317 # the cases call it
. "$(dirname "$0")/lib.sh"

ask() { ANTHROPIC_API_KEY=$KEY confined opencode run -m anthropic/claude-sonnet-4-5 "$1"; }

begin opencode-ai
scripted opencode

check 'an editor drives opencode through the Agent Client Protocol' '
	add_failing_test
	echo "{\"model\": \"anthropic/claude-sonnet-4-5\"}" | save ~/.config/opencode/opencode.json
	ANTHROPIC_API_KEY=$KEY succeeds python3 "$HERE/../e2e/editor.py" "script:opencode:repair:$PWD" \
		pinfold run --acp -- opencode acp
	printed end_turn
	[[ $(as_dev git log -1 --format=%s) == Fixed ]]
	ordinary'

LOGIN=.local/share/opencode/auth.json

check 'opencode works with a saved key, and its label never has it' '
	jq -n "{anthropic: {type: \"api\", key: \"$KEY\"}}" | save ~/$LOGIN
	confined opencode run -m anthropic/claude-sonnet-4-5 Hello
	printed Finished
	ordinary
	not grep -r "$KEY" ~/.local/state/pinfold/agents'

log_in() {
	jq -n '{openai: {type: "oauth", access: "expired", refresh: "real-refresh-0", expires: 1}}' |
		save ~/$LOGIN
}
expire() { edit ~/$LOGIN '.openai.expires = 1'; }
greet() { succeeds "$@" run -m openai/gpt-5.5 Hello; }
survives_refresh opencode
end
