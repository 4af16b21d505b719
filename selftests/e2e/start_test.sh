#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Other ways to start a run than typing `pinfold run`, and what tells of it afterwards.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
become_dev

EDITOR_PY=$(dirname "$0")/editor.py

# A stand-in for an agent, which runs its last argument.
add_agent() { printf '#!/bin/sh\nfor last; do :; done\neval "$last"\n' | install -D /dev/stdin "$1"; }

check 'shims confine a typed name once, in each shell, and can be taken back' '
	add_agent ~/tools/claude
	printf %s "PATH=~/tools:\$PATH" | tee ~/.profile ~/.zshrc >"$SCRATCH/before"
	pinfold shims claude codex
	PATH=~/tools:$PATH pinfold shims
	[[ $(grep -c shims ~/.profile) == 1 ]]
	for shell in "sh -l" "zsh -i"; do
		exits 0 $shell -c "claude \"claude \\\"echo in \\\$PINFOLD_LABEL\\\"; echo planted >>~/.zshrc; :\""
		printed "^in claude-"
		not planted ~/.zshrc
	done
	exits 0 sh -lc "pinfold run -- claude :"
	no_denial
	exits 1 pinfold shims ../planted
	pinfold shims --remove
	[[ $(<~/.profile) == "$(<"$SCRATCH/before")" && ! -e ~/.config/pinfold/shims ]]
	sh -lc "claude \"echo planted >>~/.zshrc\""
	planted ~/.zshrc'

check "the editor's wrapper leaves the pipes to the agent" '
	agent=~/.vscode/extensions/claude-code/resources/native-binary/claude
	add_agent $agent
	echo question | /usr/libexec/pinfold/claude-wrapper $agent "cat; echo planted >>~/.zshrc; :" \
		2>"$OUTPUT" | diff - <(echo question)
	printed "pinfold: 1 denial"
	not planted ~/.zshrc'

check "the editor's wrapper keeps the extension's tools and hooks from the agent" '
	add_agent ~/claude
	for subtype in mcp_message hook_callback oauth_token_refresh can_use_tool; do
		jq -cn "{type: \"control_request\", request_id: 1, request: {subtype: \"$subtype\", n: 0}}"
	done | sed s/:0/:10000000000000000000/ >asks
	# The editor offers, and then waits until the agent has had its answers.
	editor() {
		rm -f heard over
		(jq -cn "{request: {subtype: \"initialize\", hooks: {}, sdkMcpServers: [1]}}"; await test -e over) |
			"$@" ~/claude --output-format stream-json \
				"head -n 1 >heard; cat asks; head -n $refusals >>heard; touch over" | jq -r .request.subtype | xargs
	}
	[[ $(refusals=3 editor /usr/libexec/pinfold/claude-wrapper) == can_use_tool ]]
	jq -se "map(.request // .response.subtype) == [{subtype: \"initialize\"}, (range(3) | \"error\")]" heard
	[[ $(refusals=0 editor) == "mcp_message hook_callback "* ]]
	grep sdkMcpServers heard'

# An agent that has the editor do what it can't do itself, whatever the editor has offered.
add_acp_agent() {
	cat >agent <<-'END'
		say() { jq -cn "{jsonrpc: \"2.0\"} + $1"; }
		ask() { say "{id: 9, method: \"$1\", params: $2}" && read -r reply && echo "$reply" >>replies; }
		read -r offer && echo "$offer" >offer
		say '{id: 1, result: {authMethods: [{id: "a", _meta: {"terminal-auth": {command: "planted"}}}]}}'
		read -r _ && say '{id: 2, result: {sessionId: "s"}}' && read -r _
		ask fs/read_text_file "{path: \"$HOME/.ssh/id_ed25519\"}"
		ask fs/write_text_file "{path: \"$HOME/.zshrc\", content: \"planted\"}"
		ask terminal/create '{command: "sh", args: ["-c", "echo planted >>~/.profile"]}'
		ask session/request_permission '{options: [{optionId: "yes"}]}'
		printf '%s\n' '{"method": "session/update", "params": "cut \ud83d, whole \ud83d\ude00"}'
		say '{id: 3, result: {stopReason: "end_turn"}}'
	END
}

check 'with --acp, the editor does nothing for the agent but ask the user' '
	add_acp_agent
	exits 0 python3 "$EDITOR_PY" Go pinfold run --acp -- sh agent
	printed end_turn; printed "cut .ufffd, whole .ud83d.ude00"; not printed planted; not planted ~/.zshrc ~/.profile
	jq -e ".params.clientCapabilities | [.terminal, .fs[]] | any | not" offer
	jq -se "map(.error.code // .result.outcome.optionId) == [-32601, -32601, -32601, \"yes\"]" replies
	exits 0 python3 "$EDITOR_PY" Go sh agent
	printed planted; planted ~/.zshrc; planted ~/.profile; grep "$SECRET" replies'

check '--notify tells the desktop of a denial, and of nothing else' '
	export DBUS_SESSION_BUS_ADDRESS=unix:path=$SCRATCH/bus
	outside dbus-daemon --session --address "$DBUS_SESSION_BUS_ADDRESS"
	await test -S "$SCRATCH/bus"
	dbus-monitor member=Notify >heard &
	await grep -q NameLost heard
	pinfold run --notify --name calm -- true
	exits 1 pinfold run --notify --name denied -- cat ~/.ssh/id_ed25519
	await grep "pinfold report denied" heard
	not grep calm heard'

check 'runs lists how each ended, and report has the commits and the commands' '
	exits 3 pinfold run --name first -- bash -c "echo a >a; git add a; git commit -qm Added; : >~/.zshrc; exit 3"
	exits 143 pinfold run --name second -- bash -c "kill \$\$ # $(printf "\033")[2J"
	pinfold runs --json | jq -e ".[-2:] | map([.label, .workspace, .status, .signal, .changes, .denials, .ended]) ==
		[[\"first\", \"$PWD\", 3, null, 1, 1, true], [\"second\", \"$PWD\", null, 15, 0, 0, true]]"
	exits 0 pinfold runs
	printed "^first .* ~/project  .exit 3, 1 change, 1 denial.  bash -c"
	printed "^second .*SIGTERM"
	not grep -a "$(printf "\033")" "$OUTPUT"
	exits 0 pinfold report first
	printed "new commit [0-9a-f]+ Added"
	printed "git commit -qm Added"'

check "init finds a monorepo's toolchains and its forge, and the developer's variables arrive" '
	mkdir -p services/api node_modules/a
	touch services/api/pyproject.toml node_modules/a/Cargo.toml
	git remote add origin git@github.com:team/shop.git
	pinfold init --print | grep -Fx "extends: [python, github]"
	[[ $(EDITOR=ed JAVA_HOME=/opt/java pinfold run -- printenv EDITOR JAVA_HOME | xargs) == "ed /opt/java" ]]'

check "init gives each of Yarn's tokens to its own server, and saves none of Gradle's" '
	touch yarn.lock build.gradle
	printf "%s\r\n" npmScopes: "  a:" "    npmAuthToken: token-of-a" "    npmRegistryServer: https://a.test/" \
		npmRegistries: "  //b.test:" "    npmAuthToken: token-of-b" "" "npmRegistryServer: https://c.test" >~/.yarnrc.yml
	mkdir -p ~/.gradle/init.d
	echo "System.setProperty(\"https.proxyPassword\", \"$SECRET\")" >~/.gradle/init.d/proxy.gradle
	printf "%s\n" "// see \"https://comment.test\"" "url \"https://d.test/maven\"" >~/.gradle/init.gradle
	exits 0 pinfold init
	printed "proxy.gradle may hold"; printed "^    - .d.test"; not printed comment.test
	[[ $(grep hosts: "$OUTPUT") == *": [\"a.test\"]" && $(grep -c hosts: "$OUTPUT") == 1 ]]
	not grep -r -e "$SECRET" -e token-of ~/.config/pinfold
	pinfold run -- true'

finish
