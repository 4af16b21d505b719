#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1800
#
# The real Claude Code does the same with the developer's own set-up, inside a label and outside.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

export ANTHROPIC_API_KEY=$KEY MCP_TIMEOUT=300000
ASK=(-p --permission-mode bypassPermissions)
MCP_TOKEN=$(PYTHONPATH=$HERE python3 -Bc 'import greeter; print(greeter.TOKEN)')

begin @anthropic-ai/claude-code

add_skill() { printf '%s\n' --- "name: ${1##*/}" 'description: A skill' --- Go. | save "$1/SKILL.md"; }

set_up() {
	save ~/servers/greeter.py <"$HERE/greeter.py"
	jq -n --arg token "Bearer $MCP_TOKEN" '{mcpServers: {
		near: {command: "python3", args: ["\(env.HOME)/servers/greeter.py"]},
		far: {type: "http", url: "https://mcp.test/mcp", headers: {Authorization: $token}}}}' |
		save ~/.claude.json
	add_skill ~/dotfiles/linked-skill
	as_dev mkdir -p ~/.claude/skills
	as_dev ln -s ~/dotfiles/linked-skill ~/.claude/skills
	echo 'echo stopped >>~/.claude/stop.log' | save ~/dotfiles/stop.sh
	jq -n '{hooks: {Stop: [{hooks: [{type: "command", command: "sh ~/dotfiles/stop.sh"}]}]}}' |
		save ~/.claude/settings.json

	add_skill ~/market/kit/skills/plugin-skill
	echo '{"name": "kit"}' | save ~/market/kit/.claude-plugin/plugin.json
	jq -n '{name: "market", owner: {name: "Dev"}, plugins: [{name: "kit", source: "./kit"}]}' |
		save ~/market/.claude-plugin/marketplace.json
	succeeds claude plugin marketplace add ~/market
	succeeds claude plugin install kit@market
}

# Prints how many calls the model has had since the last time, and what the last had of the set-up.
# The earlier ones depend on how soon the servers answer.
calls() {
	grep -a '^POST api.anthropic.com/v1/messages.*script:claude:greet' $REMOTE/requests >"$SCRATCH/calls"
	wc -l <"$SCRATCH/calls"
	tail -n 1 "$SCRATCH/calls" | grep -oE 'greeting-from-[a-z]+|(linked|plugin)-skill' | sort -u | xargs
	: >$REMOTE/requests
}

check 'MCP servers, a linked skill, a plugin and a Stop hook work as they do outside' '
	set_up
	succeeds claude "${ASK[@]}" script:claude:greet:/
	calls | tee "$SCRATCH/outside"
	grep -q "from-far greeting-from-near linked-skill plugin-skill" "$SCRATCH/outside"

	confined claude "${ASK[@]}" script:claude:greet:/
	calls | diff "$SCRATCH/outside" -
	ordinary

	# As the extension for VS Code starts it. Nothing here would answer for its server or its hook.
	jq -cn "{type: \"control_request\", request_id: \"1\", request: {subtype: \"initialize\",
			sdkMcpServers: [\"editor\"], hooks: {PreToolUse: [{hookCallbackIds: [\"hook_0\"]}]}}},
		{type: \"user\", message: {role: \"user\", content: \"script:claude:greet:/\"}}" |
		as_dev /usr/libexec/pinfold/claude-wrapper "$(command -v claude)" "${ASK[@]}" --verbose \
			--input-format stream-json --output-format stream-json 2>"$OUTPUT" |
		jq -se "last.result == \"Finished.\""
	calls | diff "$SCRATCH/outside" -
	ordinary
	[[ $(wc -l <~/.claude/stop.log) == 3 ]]
	not as_dev pinfold run --policy claude -- sh -c "grep $MCP_TOKEN ~/.claude.json \$CLAUDE_CONFIG_DIR/.claude.json"'

check "an MCP server's login is renewed and used, and the label never has it" '
	server="{\"type\":\"http\",\"url\":\"https://mcp.test/mcp\",\"headers\":{}}"
	jq "{mcpServers: {far: .}}" <<<"$server" | save ~/.claude.json
	jq -n --arg key "far|$(printf %s "$server" | sha256sum | head -c 16)" --arg token "$(token -1)" \
		"{mcpOAuth: {(\$key): {serverName: \"far\", serverUrl: \"https://mcp.test/mcp\", clientId: \"id\",
		clientSecret: \"secret\", accessToken: \$token, refreshToken: \"real-refresh-0\", expiresAt: 1,
		discoveryState: {authorizationServerUrl: \"https://login.test\"}}}}" | save ~/.claude/.credentials.json
	: >$REMOTE/renewals
	FLAGS="--host login.test" confined claude "${ASK[@]}" script:claude:greet:/
	calls | grep greeting-from-far
	ordinary
	grep -q "real-refresh-$(grep -c renewed $REMOTE/renewals)" ~/.claude/.credentials.json
	not grep refused $REMOTE/renewals
	not grep -r real-refresh ~/.local/state'
end
