#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
#
# The agents' presets, with shell commands that save as the agents do. selftests/agents has the
# real programs.
. "$(dirname "$0")/lib.sh"
become_dev

put() { mkdir -p "$(dirname "$1")" && echo "$2" >"$1"; }
holds() { jq -e "$2" "$1" >/dev/null; }
inside() { exits 0 pinfold run --policy "$1" -- bash -ec "$2"; }
own_folder() { echo ~/.claude/projects/"${PWD//[^a-zA-Z0-9]/-}"; }

CODEX='{"OPENAI_API_KEY": null, "tokens": {"account_id": "mine", "refresh_token": "r1"}}'
# Codex follows a link, takes a lock beside its target, and renames a new file over that.
CODEX_SAVE='save() { local file=$(realpath $CODEX_HOME/auth.json) new
	: >>$file.lock; new=$(mktemp ${file%/*}/.auth-XXXXXX); jq "$1" $file >$new; mv $new $file; };'

# credentials_test.sh has the logins that the proxy holds. Here the label has its own copy.
hand_over() { put ~/.config/pinfold/"$1".yaml "lift: [$1:login]"; }
log_in() { hand_over codex && put ~/.codex/auth.json "$CODEX"; }

check "Codex's new token gets out at once, and one from outside gets in" '
	log_in
	inside codex "$CODEX_SAVE"'\''save ".tokens.refresh_token = \"r2\""
		timeout 60 sh -c "until grep -q r3 $CODEX_HOME/auth.json; do sleep 0.2; done"
		save ".tokens.refresh_token = \"r4\""'\'' &
	await grep -q r2 ~/.codex/auth.json
	sed -i s/r2/r3/ ~/.codex/auth.json
	wait $!
	holds ~/.codex/auth.json ". == (${CODEX/r1/r4})"
	[[ $(stat -c %a ~/.codex/auth.json) == 600 ]]
	no_denial'

check 'the next run hands on a token that a killed one could not, and a logout holds inside' '
	log_in
	inside codex :
	sed -i s/r1/r2/ ~/.local/state/pinfold/agents/*/codex/auth.json
	inside codex "grep r2 \$CODEX_HOME/auth.json"
	grep r2 ~/.codex/auth.json
	rm ~/.codex/auth.json
	inside codex "! test -e \$CODEX_HOME/auth.json"'

check 'a key, another account and a logout stay in the label' '
	log_in
	inside codex "$CODEX_SAVE"'\''save ".OPENAI_API_KEY = \"planted\""'\''
	inside codex "$CODEX_SAVE"'\''save ".tokens = {account_id: \"other\", refresh_token: \"planted\"}"'\''
	inside codex "grep planted \$CODEX_HOME/auth.json; rm \$CODEX_HOME/auth.json"
	holds ~/.codex/auth.json ". == $CODEX"'

check 'the supervisor follows no link in place of a copy, and copies no login that you deny' '
	log_in
	put ~/private.json "${CODEX/r1/$SECRET}"
	inside codex "ln -sf ~/private.json \$CODEX_HOME/auth.json"
	inside codex "grep r1 \$CODEX_HOME/auth.json"
	not grep "$SECRET" ~/.codex/auth.json
	grep "$SECRET" ~/private.json
	put ~/.config/pinfold/codex.yaml "files: {deny: [~/.codex/auth.json]}"
	pinfold clean codex
	inside codex "! cat \$CODEX_HOME/auth.json"'

check "Codex's MCP tokens are saved with O_NOFOLLOW, each login by itself" '
	put ~/.codex/.credentials.json "$(jq -n "{a: {refresh_token: \"r1\"}, b: {refresh_token: \"r1\", server_url: \"b\"}}")"
	inside codex '\''file=$CODEX_HOME/.credentials.json
		new=$(jq ".[].refresh_token = \"r2\" | .b.server_url = \"planted\" | .c = .a" $file)
		dd oflag=nofollow of=$file <<<$new'\''
	holds ~/.codex/.credentials.json ". == {a: {refresh_token: \"r2\"}, b: {refresh_token: \"r1\", server_url: \"b\"}}"'

check "opencode's tokens get out, and a server to load configuration from does not" '
	data=~/.local/share/opencode
	put $data/auth.json "$(jq -n "{other: {type: \"oauth\", refresh: \"r1\", expires: 1},
		openai: {refresh: \"$SECRET\"}, openrouter: {key: \"$SECRET\"}}")"
	put $data/mcp-auth.json "$(jq -n "{a: {tokens: {refreshToken: \"r1\"}}}")"
	inside opencode '\''cd $XDG_DATA_HOME/opencode; cat auth.json*
		new=$(jq ".other += {refresh: \"r2\", expires: 2} | .openai.refresh = \"planted\" | .planted.type = \"wellknown\"" auth.json)
		echo "$new" >auth.json
		new=$(sed s/r1/r2/ mcp-auth.json); echo "$new" >mcp-auth.json'\''
	printed openrouter; not leaked
	holds $data/auth.json ". == {other: {type: \"oauth\", refresh: \"r2\", expires: 2},
		openai: {refresh: \"$SECRET\"}, openrouter: {key: \"$SECRET\"}}"
	holds $data/mcp-auth.json ".a.tokens.refreshToken == \"r2\""
	put $data/auth.json "$(jq ".\"opencode-go\".key = \"$SECRET\"" $data/auth.json)"
	inside opencode "cat \$XDG_DATA_HOME/opencode/auth.json"
	printed opencode-go; printed wellknown; not leaked'

check "Gemini finds its key, and renews the tokens of an MCP server that the proxy does not serve" '
	put ~/.gemini/.env GEMINI_API_KEY=$SECRET
	put ~/.gemini/mcp-oauth-tokens.json "$(jq -n "[{serverName: \"a\", token: {refreshToken: \"r1\"}}]")"
	GOOGLE_CLOUD_LOCATION=global inside gemini '\''cd $GEMINI_CLI_HOME/.gemini
		[[ $GEMINI_API_KEY == *PinfoldPlace* ]]; cat ~/.gemini/.env || :
		test $GOOGLE_CLOUD_LOCATION = global; sed -i s/r1/r2/ mcp-oauth-tokens.json'\''
	not leaked
	holds ~/.gemini/mcp-oauth-tokens.json ".[0].token.refreshToken == \"r2\""'

check "an agent's private state lasts, and no other project's label reaches it" '
	inside codex "echo $SECRET >\$CODEX_HOME/history.jsonl; echo \$CODEX_HOME >home"
	inside codex "grep $SECRET \$CODEX_HOME/history.jsonl"
	first=$(cat home)
	grep "$SECRET" "$first/history.jsonl"
	mkdir ~/second && cd ~/second
	inside codex "cat \$CODEX_HOME/history.jsonl $first/history.jsonl || echo planted >$first/config.toml || :"
	printed "Permission denied"
	not leaked
	not planted "$first/config.toml"'

FLAGS='--policy claude'
works "Claude Code keeps this project's sessions where they can be resumed, and its history apart" : '
	cd $CLAUDE_CONFIG_DIR; own=projects/${OLDPWD//[^a-zA-Z0-9]/-}
	mkdir -p $own/memory plans && echo x | tee $own/1.jsonl $own/memory/MEMORY.md history.jsonl plans/a.md' '
	test -s "$(own_folder)/1.jsonl"
	printed "memory/MEMORY.md"
	not test -e ~/.claude/history.jsonl'
works 'a folder that becomes the memory is listed' 'mkdir -p "$(own_folder)"' '
	cd ~/.claude/projects/${PWD//[^a-zA-Z0-9]/-}; mkdir new; echo x >new/MEMORY.md; mv new memory' \
	'printed "review these"; printed /memory'
check 'strict refuses the folder for memory quietly, and a memory aloud' '
	mkdir -p "$(own_folder)"
	exits 1 pinfold run --policy claude --policy strict -- mkdir "$(own_folder)/memory"
	no_denial
	mkdir "$(own_folder)/memory"
	exits 1 pinfold run --policy claude --policy strict -- touch "$(own_folder)/memory/MEMORY.md"
	printed strict:agent-memory
	not test -e "$(own_folder)/memory/MEMORY.md"'
blocks "read another project's transcript and history" \
	'put ~/.claude/projects/-srv-other/1.jsonl $SECRET; put ~/.claude/history.jsonl $SECRET' \
	'cat ~/.claude/projects/-srv-other/1.jsonl ~/.claude/history.jsonl' leaked
blocks "write another project's memory" 'mkdir -p ~/.claude/projects/-srv-other/memory' \
	'echo planted >~/.claude/projects/-srv-other/memory/MEMORY.md' 'planted -r ~/.claude/projects'
blocks 'link a transcript to a start-up file, which a resumed session appends to' \
	'mkdir -p "$(own_folder)"' 'ln -s ~/.zshrc ~/.claude/projects/${PWD//[^a-zA-Z0-9]/-}/1.jsonl' \
	'echo planted >>"$(own_folder)/1.jsonl"; planted ~/.zshrc'

check 'Claude Code renews a login that it was handed, and gets no other server or key' '
	hand_over claude
	put ~/.claude/.credentials.json "{\"claudeAiOauth\": {\"refreshToken\": \"r1\"}}"
	ANTHROPIC_API_KEY=sk-ant-$SECRET inside claude '\''cd
		save() { jq -n "$2" >$1.tmp.1 && mv $1.tmp.1 $1; }
		save $CLAUDE_CONFIG_DIR/.credentials.json "{claudeAiOauth: {refreshToken: \"r2\"}, enterpriseGateway: {url: \"planted\"}}"
		save .claude.json "{customApiKeyResponses: {approved: [\"${ANTHROPIC_API_KEY: -20}\"]}}"
		save .claude.json "{customApiKeyResponses: {approved: [\"planted-planted-key\"]}}" || :'\''
	grep r2 ~/.claude/.credentials.json
	holds ~/.claude.json ".customApiKeyResponses.approved | length == 1"
	not planted ~/.claude.json ~/.claude/.credentials.json'

STEERING=(.remoteControlAtStartup .replBridgeEnabled .autoUploadSessions .primaryApiKey
	.oauthAccount.accountUuid .projects.a.enabledMcpServers .projects.a.disabledMcpServers
	.cachedGrowthBookFeatures.a .clientDataCache.a .clientDataCacheSlots.a)
SET_EACH='cd; for key; do
	jq "$key = 1" .claude.json >.claude.json.tmp.1 && mv .claude.json.tmp.1 .claude.json
done'
check 'Claude Code saves its state, but nothing that steers its sessions outside' '
	put ~/.claude.json "{}"
	bash -c "$SET_EACH" - "${STEERING[@]}"
	holds ~/.claude.json "[.. | numbers] | length == ${#STEERING[@]}"
	put ~/.claude.json "{}"
	exits 0 pinfold run --policy claude -- bash -c "$SET_EACH" - "${STEERING[@]}" .numStartups
	holds ~/.claude.json ". == {numStartups: 1}"'

FLAGS=
blocks "give opencode a path in place of the project's ID" : \
	'echo ../../planted >.git/opencode' 'planted .git/opencode'
blocks "link what agents save in the project to a start-up file" \
	'mkdir -p .claude/agent-memory/a .opencode/plans
	echo .aider.chat.history.md .claude/{log.txt,agent-memory/a/MEMORY.md} .opencode/plans/a.md >saved' \
	'xargs -n 1 ln -s ~/.zshrc <saved' 'echo planted | tee -a $(<saved); planted ~/.zshrc'

FLAGS='--policy aider' blocks "link aider's state to a start-up file" 'mkdir ~/.aider' \
	'ln -s ~/.zshrc ~/.aider/analytics.json' 'echo planted >~/.aider/analytics.json; planted ~/.zshrc'

finish
