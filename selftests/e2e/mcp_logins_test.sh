#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 900
#
# The proxy holds an agent's logins to its MCP servers. web.test is a server, and other.test its issuer.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/remote.sh"
. "$(dirname "$0")/lent.sh"

serve_api

# Each agent's file, the label's copy, and a jq filter that gives logins its shape.
declare -A FILE=([claude]=.claude/.credentials.json [codex]=.codex/.credentials.json
	[gemini]=.gemini/mcp-oauth-tokens.json [opencode]=.local/share/opencode/mcp-auth.json)
declare -A COPY=([claude]='$CLAUDE_CONFIG_DIR/.credentials.json' [codex]='$CODEX_HOME/.credentials.json'
	[gemini]='$GEMINI_CLI_HOME/.gemini/mcp-oauth-tokens.json' [opencode]='$XDG_DATA_HOME/opencode/mcp-auth.json')
declare -A SHAPE=(
	[claude]='{mcpOAuth: map_values({serverUrl: .url, accessToken: .access, refreshToken: .refresh,
		discoveryState: {authorizationServerUrl: .issuer}})}'
	[codex]='map_values({server_url: .url, issuer, access_token: .access, refresh_token: .refresh})'
	[gemini]='map({mcpServerUrl: .url, tokenUrl: .issuer, token: {accessToken: .access, refreshToken: .refresh}})'
	[opencode]='map_values({serverUrl: .url, tokens: {accessToken: .access, refreshToken: .refresh}})')

# log_in AGENT [FILTER]: two accounts on one server, and another server.
log_in() {
	jq -n '{"a.b|1": {url: "https://web.test/mcp", access: "real-access-0", refresh: "real-refresh-0"},
		second: {url: "https://web.test/mcp", access: "real-access-2nd", refresh: "real-refresh-2nd"},
		unused: {url: "https://private.test/mcp", access: "real-access-3rd", refresh: "real-refresh-3rd"}} |
		map_values(.issuer = "https://other.test/")' | jq "${2:-.} | ${SHAPE[$1]}" | save ~/"${FILE[$1]}"
	: >$REMOTE/renewals
}

# Defines, for a script in the label: `token access|refresh INDEX`, `call TOKEN [HOST]` and `renew HOST OPTION...`.
helpers() {
	echo "copy=${COPY[$1]}"'
	token() { jq -r "[.. | .${1}Token? // .${1}_token? // empty][$2]" $copy; }
	call() { curl -sS -H "Authorization: Bearer $1" https://${2:-web.test}/echo; }
	renew() { curl -sS https://$1/token -d grant_type=refresh_token -d refresh_token=$(token refresh 0) "${@:2}"; }'
}

for agent in claude codex gemini opencode; do
	check "$agent uses and renews each login, and its label has none" '
		log_in $agent
		issuer=other.test
		[[ $agent != opencode ]] || issuer=web.test
		grep -q real-access-0 ~/"${FILE[$agent]}"
		inside "--policy $agent --host web.test --host other.test" "$(helpers $agent)
			call \$(token access 0); call \$(token access 1)
			renew $issuer -u client:secret -d resource=https://web.test/mcp | tee reply
			call \$(jq -r .access_token reply)
			cat \$copy*; ! cat ~/${FILE[$agent]}"
		printed private.test; not grep real- "$OUTPUT"; not grep -r real- ~/.local/state
		for token in 0 2nd 1; do server_saw "web.test /echo .*Bearer real-access-$token"; done
		server_saw "$issuer /token .*Basic $(printf client:secret | base64)"
		grep -q "/token .*resource=https%3A%2F%2Fweb.test%2Fmcp" $REMOTE/requests
		[[ $(grep -o "real-refresh-[0-9a-z]*" ~/"${FILE[$agent]}" | xargs) == "real-refresh-1 real-refresh-2nd real-refresh-3rd" ]]'
done

check 'a token goes to no other server, and is traded for no other' '
	log_in claude
	inside "--policy claude --host web.test --host other.test --host private.test" "$(helpers claude)"'\''
		call $(token access 0) private.test; call $(token access 2) web.test; call $(token refresh 0)
		call $(token access 0) other.test
		curl -sS https://web.test/elsewhere/token -d grant_type=refresh_token -d refresh_token=$(token refresh 0)
		curl -sS https://other.test/token -d grant_type=exchange -d refresh_token=$(token refresh 0)
		curl -sS https://other.test/echo -d grant_type=refresh_token -d refresh_token=$(token refresh 0)
		renew other.test -d resource=https://private.test/ -d scope=all'\''
	printed credential:foreign; printed "only a renewal"; not server_saw real-
	[[ $(grep -a real- $REMOTE/requests | tail -n 1) == *other.test/token* ]]
	not grep -a "elsewhere/token .*real-" $REMOTE/requests
	not grep -a -e "/echo .*real-refresh" -e scope=all -e "resource=.*private" $REMOTE/requests'

# shared SERVER ISSUER RENEWAL: Alice's login is renewed there, and Bob gets none of it.
shared() {
	: >$REMOTE/requests
	log_in claude "map_values(.url = \"https://$1\" | .issuer = \"https://$2\")"
	inside "--policy claude --host web.test --host other.test" "$(helpers claude); issuer=${2%%/*} own=$3"'
		for path in alice/messages alice2/sse bob/mcp bob/alice/sse alice/../bob/up; do
			curl -sS --path-as-is -H "Authorization: Bearer $(token access 0)" https://web.test/$path
		done
		for path in bob alice2 bob/oauth; do renew $issuer/$path; done
		renew $own -d resource=https://web.test/bob/mcp
		renew $own -d resource=https://web.test/v2
		curl -sS https://$issuer/bob/public'
	server_saw "/alice/messages .*real-access-0"
	server_saw /bob/public
	not server_saw "/(alice2|bob)/[^p]"
	grep -aq "$3/token .*real-refresh-0" $REMOTE/requests
	not grep -a resource= $REMOTE/requests
	printed "for a server at another address"
	printed "renew it outside"
}

check 'a token goes to nobody else on a shared host' '
	shared web.test/alice/sse other.test/alice/v2.0 other.test/alice/oauth2'
check 'the same where that host is the issuer too' 'shared web.test/alice/mcp web.test web.test/oauth2/v1'
check 'the same where all issuers renew in one place' '
	shared web.test/alice/ other.test/apps/alice/ other.test/apps'

for saved in 'my équipe' my%20%c3%a9quipe; do
	check "a URL that is saved with $saved is matched as its client encodes it" '
		: >$REMOTE/headers
		log_in claude "map_values(.url = \"https://web.test/$saved/mcp\")"
		inside "--policy claude --host web.test" "$(helpers claude)"'\''
			curl -sS -H "Authorization: Bearer $(token access 0)" https://web.test/my%20%C3%A9quipe/mcp'\''
		server_saw "quipe/mcp .*real-access-0"'
done

check 'a renewal that also carries a token is refused' '
	log_in opencode
	inside "--policy opencode --host web.test" "$(helpers opencode)"'\''
		renew web.test -H "Authorization: Bearer $(token access 1)" -w "status %{http_code}\n"'\''
	printed "status 400"; [[ ! -s $REMOTE/renewals ]]
	inside "--policy opencode --host web.test" "$(helpers opencode); renew web.test"
	[[ -s $REMOTE/renewals ]]'

check 'logins that change places or are added during a run reach neither the label nor the wrong server' '
	log_in gemini
	as_dev pinfold run --policy gemini --host web.test -- bash -ec "$(helpers gemini)"'\''
		first=$(token access 0); touch ready
		until grep -q git.test $copy; do sleep 0.2; done
		cat $copy; call $first'\'' >"$OUTPUT" 2>&1 &
	await test -e ready
	: >$REMOTE/headers
	log_in gemini "{new: {url: \"https://git.test\", access: \"real-access-4\"}} + ."
	wait $!
	printed git.test; not grep real- "$OUTPUT"; not server_saw real-access-4'

check "a login that the label drops comes back, and one that it made stays" '
	log_in claude
	inside "--policy claude" "$(helpers claude)"'\''
		new=$(jq ".mcpOAuth |= del(.second) + {own: {serverUrl: \"https://git.test\", accessToken: \"mine\"}}" $copy)
		echo "$new" >$copy'\''
	inside "--policy claude" "jq -e \".mcpOAuth | .second.accessToken and .own.accessToken\" ${COPY[claude]}"
	not grep mine ~/"${FILE[claude]}"'

check 'a key path that is the same for every server is refused' '
	echo "credentials: [{login: {file: ~/a.json, server: a.*.url, access_token: token}}]" | save ~/one.yaml
	not as_dev pinfold check ~/one.yaml 2>"$OUTPUT"
	printed "must begin as its .server. does"'

check 'lift hands the logins over, and a server on localhost needs its own' '
	log_in codex ".second.url = \"http://localhost:8000\""
	inside "--policy codex" "cat ${COPY[codex]}"
	printed real-access-2nd; not printed real-access-0
	echo "lift: [codex:mcp-logins]" | save ~/.config/pinfold/codex.yaml
	inside "--policy codex" "cat ${COPY[codex]}"
	printed real-access-0'

check "a server with no token isn't sent that of another profile" '
	printf "%s\n" "[mcp_servers.far]" "url = \"https://web.test/mcp\"" \
		"http_headers.Authorization = \"Bearer $TOKEN\"" | save ~/.codex/work.config.toml
	inside "--policy codex" '\''curl -fsS https://web.test/bare
		curl -fsS https://web.test/own -H "Authorization: $(tail -n 1 $CODEX_HOME/work.config.toml | cut -d\" -f2)"'\''
	server_saw "/own .*$TOKEN"; server_saw /bare; not server_saw "/bare .*$TOKEN"'

remote_stop
finish
