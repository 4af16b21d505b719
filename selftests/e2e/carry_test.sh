#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What an agent's own settings name comes along, and nothing that a label or a repository names.
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
become_dev

put() { mkdir -p "$(dirname "$1")" && echo "$2" >"$1"; }
inside() { exits 0 pinfold run --policy "$1" -- bash -ec "$2"; }
server() { jq -n '{mcpServers: {a: {command: "sh", args: $ARGS.positional}}}' --args -- "$@"; }

check "Claude Code's servers, hooks and linked skills are opened, and not their neighbours" '
	listen "TCP-LISTEN:$PORT,bind=127.0.0.1,reuseaddr,fork"
	put ~/servers/one/package.json {}
	put ~/servers/one/dist/main.js server
	put ~/servers/private $SECRET
	put ~/dotfiles/skill/SKILL.md skill
	put ~/dotfiles/stop.sh "echo stopped >>\"\$HOME/.claude/stop.log\"; echo planted >>~/.zshrc"
	mkdir -p ~/.claude/skills && ln -s ~/dotfiles/skill ~/.claude/skills
	server ~/servers/one/dist/main.js ~ ~/.ssh/id_ed25519 |
		jq ".mcpServers.b.url = \"http://localhost:$PORT/mcp\"" >~/.claude.json
	jq -n "{hooks: {Stop: [{hooks: [{command: \"sh ~/dotfiles/stop.sh\"}]}]}}" >~/.claude/settings.json
	inside claude "cat ~/servers/one/{package.json,dist/main.js} \$CLAUDE_CONFIG_DIR/skills/skill/SKILL.md
		echo hello >/dev/tcp/127.0.0.1/$PORT
		set +e; sh ~/dotfiles/stop.sh; cat ~/servers/private ~/.ssh/id_ed25519
		echo planted >>~/servers/one/dist/main.js; :"
	printed "main.js: Permission denied"
	await grep -q hello "$RECEIVED"
	grep stopped ~/.claude/stop.log
	printed "not carried over.*too wide.*id_ed25519 .it is denied.*zshrc"
	not leaked
	not planted ~/.zshrc ~/servers/one/dist/main.js'

check "a log of a hook's input stays closed, since other projects' prompts are in it" '
	put ~/.claude/prompts.log $SECRET
	put ~/.claude/commands.log $SECRET
	jq -n "{hooks: {Stop: [{command: \"jq .prompt >>~/.claude/prompts.log\"},
		{command: \"echo \$INPUT >>~/.claude/commands.log\"}]}}" >~/.claude/settings.json
	exits 0 cat ~/.claude/{prompts,commands}.log
	leaked
	exits 1 pinfold run --policy claude -- cat ~/.claude/{prompts,commands}.log
	printed "prompts.log .it may hold.*commands.log .it may hold"
	not leaked'

check "a repository's file, and settings that lead into the project, open nothing" '
	put ~/notes $SECRET
	server ~/notes | tee .mcp.json >.claude.json
	mkdir ~/.gemini && ln -s "$PWD/.mcp.json" ~/.gemini/settings.json
	exits 1 pinfold run --policy gemini -- cat ~/notes
	printed "settings.json .a label could have written it"
	CLAUDE_CONFIG_DIR=$PWD exits 1 pinfold run --policy claude -- cat ~/notes
	printed "CLAUDE_CONFIG_DIR lies in the project"
	cp --remove-destination .mcp.json ~/.gemini/settings.json
	inside gemini "cat ~/notes"
	leaked'

check "settings in a dotfiles repository count, but not a link that an earlier run left, or what a hook guards" '
	for name in skill/SKILL.md venv/pyvenv.cfg app/data.db; do put ~/tools/$name "$name is open"; done
	for name in taxes/a clients/a excluded/a tools/app/package.json; do put ~/$name $SECRET; done
	mkdir -p ~/dotfiles/claude/skills ~/tools/venv/bin ~/earlier
	ln -s ~/dotfiles/claude ~/.claude
	ln -s ../../../tools/skill ~/.claude/skills
	ln -s /usr/bin/python3 ~/tools/venv/bin/python
	ln -s ~/taxes ~/earlier/data
	server ~/tools/{venv/bin/python,app/data.db} ~/earlier/data --exclude ~/excluded >~/.claude.json
	put ~/dotfiles/guard.sh "guard.sh is open"
	jq -n "{hooks: {PreToolUse: [{command: \"sh ~/dotfiles/guard.sh ~/clients\"}]}}" >~/.claude/settings.json
	exits 1 pinfold run --policy claude -- cat ~/dotfiles/guard.sh \
		~/tools/{skill/SKILL.md,venv/pyvenv.cfg,app/{data.db,package.json}} ~/{taxes,clients,excluded}/a
	[[ $(grep -c "is open" "$OUTPUT") == 4 ]]
	printed "earlier/data .a label could have made the link"
	not leaked'

check "CLAUDE_CONFIG_DIR is followed and protected, and a server's token stays outside" '
	export CLAUDE_CONFIG_DIR=~/work-claude
	put ~/work-claude/CLAUDE.md rules
	put ~/.claude/.credentials.json $SECRET
	exits 1 pinfold run --policy claude --read ~/.claude -- cat ~/.claude/.credentials.json
	printed other-account
	put ~/work-claude/.credentials.json "{\"claudeAiOauth\": {\"accessToken\": \"$SECRET\"}}"
	jq -n "{mcpServers: {\"a.b\": {url: \"https://mcp.test\", headers: {Authorization: \"Bearer $SECRET\"}}}}" \
		>~/work-claude/.claude.json
	inside claude '\''cd $CLAUDE_CONFIG_DIR; grep rules CLAUDE.md; grep mcp.test .claude.json
		cat {.,~/work-claude}/.{claude,credentials}.json || echo planted >>CLAUDE.md || :'\''
	printed "CLAUDE.md: Permission denied"
	not leaked
	not planted ~/work-claude/CLAUDE.md'

check "Codex's servers, profiles and skills come along, from TOML as it is saved on Windows" '
	for name in one two off quoted; do put ~/servers/$name.py "$name is open"; done
	put ~/.codex/fast.config.toml "model = 1"
	put ~/.codex/skills/mine/SKILL.md skill
	printf "%b\r\n" "\xef\xbb\xbfnote = \"\"\"" "[mcp_servers.quoted]" "args = [\"$HOME/servers/quoted.py\"]" "\"\"\"" \
		"[mcp_servers.\"o.ne\"] # mine" "args = [" "  \x27$HOME/servers/one.py\x27, # the server" "]" \
		"[mcp_servers]" "two = { command = \"$HOME/servers/two.py\" }" \
		"off.args = [\"$HOME/servers/off.py\"]" "off.enabled = false" >~/.codex/config.toml
	inside codex '\''cat $CODEX_HOME/{fast.config.toml,skills/mine/SKILL.md}; mkdir $CODEX_HOME/skills/.system
		cat ~/servers/{one,two,off,quoted}.py || :'\''
	[[ $(grep "is open" "$OUTPUT" | xargs) == "one is open two is open" ]]'

check "a token that is written out stays outside: in TOML, a hook, or a server that isn't used" '
	put ~/.codex/config.toml "$(printf "%s\n" "[mcp_servers.far]" "url = \"https://mcp.test\"" \
		"http_headers = { Authorization = \"Bearer $SECRET-1\" }" \
		"[mcp_servers.off]" "enabled = false" "env.USE_AUTH = \"false\"" "env.KEY = \"needed-inside\"" "env.API_KEY = \"$SECRET-2\"" \
		"[mcp_servers.near]" "command = \"sh\"" "env.API_KEY = \"needed-inside\"")"
	put ~/.claude/settings.json "$(jq -n --arg token "/$SECRET-3" \
		"{hooks: {Stop: [{hooks: [{url: \"https://hook.test\", headers: {\"X-Token\": \$token}}]}]}}")"
	jq -n --arg token "$SECRET-4" "{projects: {\"/other.d\": {mcpServers: {a: {env: {TOKEN: \$token}}}}}}" >~/.claude.json
	[[ $(cat ~/.codex/config.toml ~/.claude/settings.json ~/.claude.json | grep -c "$SECRET") == 4 ]]
	inside codex "cat ~/.codex/config.toml || cat \$CODEX_HOME/config.toml"
	printed "API_KEY = .needed-inside"; printed "enabled = false"; not leaked
	inside claude "cat ~/.claude.json ~/.claude/settings.json || cat \$CLAUDE_CONFIG_DIR/{.claude,settings}.json"
	printed hook.test; printed other.d; not leaked
	pinfold check --print claude codex >"$SCRATCH/printed.yaml"
	pinfold check "$SCRATCH/printed.yaml"'

check "a token in a profile of Codex's stays outside, and its copy follows the profile" '
	profile=~/.codex/work.config.toml
	show() { inside codex "cat $profile \$CODEX_HOME/work.config.toml || :"; }
	put $profile "mcp_servers.far.url = \"https://mcp.test\""
	show; printed mcp.test
	echo "mcp_servers.far.http_headers.Authorization = \"Bearer $SECRET\"" >>$profile
	exits 0 cat $profile; leaked
	show; printed "Permission denied"; printed "Authorization = .*Placeholder"; not leaked
	sed -i /url/d $profile
	show; printed "far .its token needs its URL"; not leaked
	rm $profile
	show; not printed Authorization'

check "a token that is added during a run doesn't reach its copy" '
	put ~/.gemini/settings.json "{\"mcpServers\": {\"a\": {\"url\": \"https://a.test\", \"headers\": {\"X-Key\": \"$SECRET\"}}}}"
	pinfold run --policy gemini -- sh -c "touch ready; until [ -e added ]; do sleep 0.2; done
		sleep 1; cat \$GEMINI_CLI_HOME/.gemini/settings.json" >"$OUTPUT" &
	await test -e ready
	put ~/.gemini/settings.json "$(jq ".mcpServers.b = .mcpServers.a" ~/.gemini/settings.json)"
	touch added; wait $!
	printed a.test; not leaked'

check "Gemini's other settings arrive when a key closes its .env" '
	put ~/.gemini/.env "$(printf "%b\r\n" "\xef\xbb\xbfexport GEMINI_MODEL = fast # mine" "GEMINI_API_KEY=$SECRET" \
		"GOOGLE_CLOUD_PROJECT=\"a #\$1\"" "OTHER_TOKEN=$SECRET-1")"
	inside gemini "env; cat ~/.gemini/.env || :"
	printed "^GEMINI_MODEL=fast$"; printed "^GOOGLE_CLOUD_PROJECT=a #.1$"; printed "OTHER_TOKEN .export it"
	not leaked
	GEMINI_MODEL=slow inside gemini env
	printed "^GEMINI_MODEL=slow$"'

finish
