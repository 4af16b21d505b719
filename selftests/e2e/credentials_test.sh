#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 900
#
# Credentials that the proxy holds, with real clients. unit/exchange_test.c has the odd requests.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/remote.sh"
. "$(dirname "$0")/lent.sh"

serve_api

check 'the server gets the token, and the label only a placeholder' '
	inside "--credential TOKEN=web.test --host other.test" '\''
		auth=(-H "Authorization: Bearer $TOKEN")
		echo "length ${#TOKEN} ${TOKEN::4}"
		curl -fsS "${auth[@]}" -A "agent-$TOKEN" -d "$TOKEN" https://web.test/echo
		curl -fsS "${auth[@]}" --location-trusted https://web.test/away
		curl -fsSN https://web.test/events | while read -r n; do curl -fsS https://web.test/seen/$n; done
		head -c 3000000 /dev/urandom >big
		curl -fsS "${auth[@]}" -T big https://web.test/echo | tail -c 3000000 | cmp - big
		openssl x509 -noout -ext nameConstraints <<<$(tac $SSL_CERT_FILE | sed /BEGIN/q | tac)
		cat /proc/[0-9]*/environ "$TMPDIR"/.roots/* 2>/dev/null >dump || :'\''
	printed "length ${#TOKEN} ghp_"; printed DNS:web.test; not grep DNS:other "$OUTPUT"
	server_saw "/echo .*Bearer $TOKEN"; not server_saw "agent-$TOKEN"; server_saw /seen/2
	server_saw "other.test /landed .*Bearer ghp_"; not server_saw "other.test.*$TOKEN"
	not grep -aF -e "$TOKEN" -e "PRIVATE KEY" dump $REMOTE/requests
	logged ".op == \"request\" and .method == \"POST\" and .path == \"/echo\" and .verdict == \"allow\""
	not has_record ".op == \"request\" and .target != \"web.test:443\""
	not grep -rF "$TOKEN" /var/log/pinfold /run/pinfold ~'

check 'rules and a foreign key refuse a request, and say so' '
	echo "$TOKEN" | save ~/token
	save ~/p.yaml <<<"credentials: {env: KEY, file: ~/token, hosts: web.test, header: X-Key, allow: GET /api/**}"
	curl -sS -H "X-Key: theirs" https://web.test/api/theirs; server_saw theirs
	inside "--policy ~/p.yaml --read ~/token --env PLAIN=theirs" '\''! cat ~/token
		curl -sS -H "X-Key: $KEY" https://web.test/api/a https://web.test/admin http://web.test/plain
		curl -sS -H "X-Key: theirs" -d data https://web.test/api/theirs
		! openssl s_client -proxy ${https_proxy#*//} -connect web.test:443 -alpn h2 </dev/null &>/dev/null'\''
	server_saw "/api/a .*$TOKEN"; not server_saw "admin|theirs|plain"
	printed "Pinfold refused this request: the credential.s .allow"; printed "denied request GET web.test/admin"
	printed "takes only TLS"; printed "insists on HTTP/2"
	logged ".op == \"alert\" and .target == \"foreign-credential\""'

check "the proxy holds the tokens in an agent's settings for its MCP servers" '
	jq -n "{mcpServers: {a: {url: \"https://web.test/a\", headers: {Authorization: \"Bearer $TOKEN\"}},
		b: {url: \"https://other.test/b\", headers: {\"X-Key\": \"\${TOKEN}\", \"X-Auth-User\": \"\${USER}\"}}}}" | save ~/.claude.json
	inside "--policy claude" '\''own=$(jq -r .mcpServers.a.headers.Authorization $CLAUDE_CONFIG_DIR/.claude.json)
		echo "$own $TOKEN"; [[ $USER == dev ]]; cat ~/.claude.json || :
		curl -sS -H "Authorization: $own" https://web.test/a; curl -sS -H "X-Key: $TOKEN" https://other.test/b'\''
	server_saw "/a .*Bearer $TOKEN"; server_saw "/b .*$TOKEN"'

check "two accounts on one host each keep their token, and one token serves two hosts" '
	server() { echo "mcp_servers.$1 = {url = \"https://$2.test\", http_headers.Authorization = \"$3-$TOKEN\"}"; }
	{ server a web one; server b web two; server c other one; } | save ~/.codex/config.toml
	server a web three | save ~/.codex/work.config.toml
	jq -n "{opencode: {key: \"zen-$TOKEN\"}, \"opencode-go\": {key: \"zen-$TOKEN\"}}" |
		save ~/.local/share/opencode/auth.json
	inside "--policy codex --policy opencode" '\''for file in config work.config; do
		tr -d \"} <$CODEX_HOME/$file.toml | while read -r name _ _ _ url _ _ token; do
			curl -sS -H "Authorization: $token" "${url%,}/$file/$name"; done; done
		jq -e "map(.key) | unique | length == 2" $XDG_DATA_HOME/opencode/auth.json'\''
	for seen in config/mcp_servers.{a.*one,b.*two,c.*one} work.config/mcp_servers.a.*three; do
		server_saw "/$seen-$TOKEN"
	done'

check 'no value and an untrusted server each get one line' '
	exits 125 as_dev pinfold run --credential UNSET=web.test -- touch ran
	[[ $(<"$OUTPUT") == "pinfold: no value for the credential UNSET: the variable isn"* ]]
	save ~/p.yaml <<<"credentials: {command: exit 3, hosts: web.test}"
	exits 125 as_dev pinfold run --policy ~/p.yaml -- touch ran
	printed "exit 3. failed with status 3"; [[ $(wc -l <"$OUTPUT") == 1 && ! -e ran ]]
	curl -k https://stranger.test; server_saw stranger
	inside "--credential TOKEN=stranger.test" '\''! curl -k -u "me:$TOKEN" https://stranger.test'\''
	printed "certificate isn.t trusted: hostname mismatch"; not server_saw .'

check 'a live run is given a credential, which outlasts its proxy, and goes through an upstream one' '
	printf "%s\n" "Port 3128" "LogFile \"/tmp/upstream.log\"" >$REMOTE/upstream
	remote_serve 3128 tinyproxy -d -c $REMOTE/upstream
	: >$REMOTE/headers
	https_proxy=http://$REMOTE_ADDRESS:3128 outside as_dev pinfold run --name live -- sh -c \
		"touch up; for n in 1 2; do until test -e go\$n; do sleep 0.2; done
		curl -fsS --retry 5 --retry-all-errors https://private.test/\$n >out\$n; done"
	await test -e up
	exits 0 as_dev pinfold allow live --credential TOKEN=private.test; printed "^TOKEN=ghp_p"
	touch go1; await test -s out1
	pkill -9 -x pinfold-proxy; touch go2; wait $OUTSIDER
	server_saw "/2 .*Bearer $TOKEN"; grep hello out2; grep "CONNECT private.test" /tmp/upstream.log'

PUSHES='commit() { git commit -q --allow-empty "$@"; }
	git fetch -q; commit -m Mine; git push -q origin HEAD:refs/heads/new HEAD:main
	commit --amend -m Amended; git push -qf origin HEAD:new
	git tag -f v1
	for args in "-f origin HEAD:main" "origin :old" "-f origin v1" "$(git remote get-url origin | sed s/shop/other/) HEAD:refs/heads/new"; do
		git push $args || echo "failed"
	done'

pushes_are_limited() {
	[[ $(tip shop new) == Amended && $(tip shop main) == Mine && $(tip shop old) == Second ]]
	[[ $(tip shop v1) == Second && $(grep -c ^failed "$OUTPUT") == 4 ]]
	not tip other new
	printed "remote rejected.*HEAD -> main \(Pinfold: the credential can.t force"
	printed "remote rejected.* old \(Pinfold: the credential can.t delete"
	printed "remote rejected.*HEAD -> new \(Pinfold: the credential pushes only to team/shop"
}

check 'with the token itself, git forces, deletes and pushes elsewhere' '
	hosted "me:$TOKEN@git.test"; job "" "$PUSHES"
	[[ $(tip shop main) == Amended && $(tip shop v1) == Amended && $(tip other new) == Amended ]]
	not tip shop old'

check 'the github preset pushes, but neither forces, deletes nor goes elsewhere' '
	hosted github.com
	printf "#!/bin/sh\necho \$TOKEN\n" | save ~/bin/gh; chmod +x ~/bin/gh; PATH=~/bin:$PATH
	inside "--policy github" "$PUSHES"'\''
		api() { curl -sS -H "Authorization: token $GH_TOKEN" -X $1 -d {} https://api.github.com/repos/team/$2; }
		api POST shop/pulls; api POST other/pulls; api DELETE shop/git/refs/heads/old; api PATCH shop/git/refs/heads/main'\''
	pushes_are_limited
	server_saw "shop/pulls .*$TOKEN"; not server_saw "other/pulls|git/refs"
	exits 0 as_dev pinfold report
	printed "sent +refs/heads/new to github.com/team/shop.git"; printed "refused +refs/heads/old"'

check '--credential has the same limits, and takes a large push from a clone' '
	hosted git.test
	inside "--credential TOKEN=git.test" '\''git clone -q https://git.test/team/shop.git "$TMPDIR/copy"; cd "$TMPDIR/copy"
		head -c 2000000 /dev/urandom >big; git add big
		'\''"$PUSHES"
	pushes_are_limited'

check 'push narrows the gitlab preset to some branches' '
	hosted gitlab.com
	save ~/p.yaml <<<"{extends: gitlab, credentials: {env: GITLAB_TOKEN, push: agent/*}}"
	GITLAB_TOKEN=$TOKEN inside "--policy ~/p.yaml" \
		"git commit -qm Mine --allow-empty; git push -q origin HEAD:refs/heads/agent/a; ! git push origin main"
	[[ $(tip shop agent/a) == Mine && $(tip shop main) == Second ]]; printed "doesn.t name this ref"'

check 'init lets npm and pip download with your tokens, and not publish' '
	echo "{\"name\": \"mine\", \"version\": \"1.0.0\"}" | save package.json; echo greet | save requirements.txt
	printf "%s\r\n" registry=https://private.test/npm/ "//private.test/:_authToken = \"$TOKEN\"" | save ~/.npmrc
	printf "%s\n" [global] "index-url=https://me:${TOKEN/_/%5F}@private.test/simple" | save ~/.config/pip/pip.conf
	as_dev pinfold init; not grep -r "${TOKEN#*_}" ~/.config/pinfold
	inside "" "npm install greet; python3 -m pip download --no-deps greet
		curl -sS -X PUT -d {} -H \"Authorization: Bearer \$PINFOLD_NPM_TOKEN_1\" https://private.test/npm/mine"
	grep -q hello node_modules/greet/index.js; test -s greet-*.whl
	printed "denied request PUT private.test/npm/mine"; not server_saw /npm/mine'

LOGIN=.claude/.credentials.json
RENEW='token() { jq -r .claudeAiOauth.$1Token $CLAUDE_CONFIG_DIR/.credentials.json; }
	curl -fsS --json "{\"grant_type\": \"refresh_token\", \"refresh_token\": \"$(token refresh)\"}" https://platform.claude.com/v1/oauth/token
	curl -fsS -H "Authorization: Bearer $(token access)" https://api.anthropic.com/echo
	curl -sS -H "Authorization: Bearer $(token access)" -d "" https://api.anthropic.com/api/oauth/claude_cli/create_api_key
	cat $CLAUDE_CONFIG_DIR/.credentials.json* $CLAUDE_CONFIG_DIR/.claude.json; ! cat ~/.claude/.credentials.json ~/.claude.json'

check 'two runs renew one login, which stays outside' '
	jq -n "{claudeAiOauth: {accessToken: \"real-access-0\", refreshToken: \"real-refresh-0\"}}" | save ~/$LOGIN
	echo "{\"primaryApiKey\": \"real-key-of-the-console\"}" | save ~/.claude.json
	: >$REMOTE/renewals
	as_dev pinfold run --policy claude -- bash -ec "$RENEW" >"$SCRATCH/other" 2>&1 &
	inside "--policy claude" "$RENEW"
	wait $!
	jq -e ".claudeAiOauth | .refreshToken == \"real-refresh-2\" and .expiresAt > now * 1000" ~/$LOGIN
	server_saw "/echo .*Bearer real-access-[12]"; not server_saw create_api_key
	printed primaryApiKey; not grep real- "$OUTPUT" "$SCRATCH/other"; not grep -r real- ~/.local'

check 'strict has the provider fetch nothing, and --secret passes a real key' '
	ask='\''curl -sS -H "X-Api-Key: $ANTHROPIC_API_KEY" --json "{\"tools\": [{\"type\": \"web_fetch\"}]}" https://api.anthropic.com/v1/messages'\''
	export ANTHROPIC_API_KEY=$TOKEN
	inside "--policy claude --policy strict" "$ask"; printed "remote_tools: forbid"; not server_saw .
	echo "{\"claudeAiOauth\": {\"accessToken\": \"real-access-0\"}}" | save ~/$LOGIN
	inside "--policy claude --secret ANTHROPIC_API_KEY" "$ask; printenv ANTHROPIC_API_KEY >key"
	server_saw "/v1/messages .*$TOKEN"; grep -x "$TOKEN" key'

remote_stop
finish
