#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1800
#
# Real clients trust the run's authority with no set-up, and the user's own roots too.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

PATH=$PATH:$TOOLS/conda/bin
export CLIENTS=$TOOLS
SYSTEM=/etc/ssl/certs/ca-certificates.crt

# trusts NAME COMMAND: the command takes URLs. Only the user's own file has the servers' root.
trusts() {
	check "$1" '
		as_dev cp $SYSTEM ~/roots.pem
		cp $REMOTE/ca-certificates.crt $SYSTEM
		trap "cp ~/roots.pem $SYSTEM" EXIT
		unset NODE_EXTRA_CA_CERTS
		echo "cafile = ~/roots.pem" | save ~/.npmrc
		inside "--credential TOKEN=private.test --host web.test --env CLIENTS --read $CLIENTS" \
			'"${2@Q}"'" https://private.test/held https://web.test/passed"
		server_saw "/held .*$TOKEN"; server_saw /passed; not server_saw "/passed .*$TOKEN"'
}

trusts wget 'wget -qO- --header "Authorization: Bearer $TOKEN"'
trusts Go go-get
trusts Java 'java -Xshare:off -XX:TieredStopAtLevel=1 -cp $CLIENTS Get'
trusts urllib 'python3 -c "import os, sys, urllib.request as r
for url in sys.argv[1:]: r.urlopen(r.Request(url, headers={\"Authorization\": os.environ[\"TOKEN\"]}))"'
trusts requests 'python3 -c "import os, sys; from pip._vendor import requests
for url in sys.argv[1:]: requests.get(url, headers={\"Authorization\": os.environ[\"TOKEN\"]}).raise_for_status()"'
trusts Node.js 'node -e "
const { fetch, EnvHttpProxyAgent } = require(\"undici\"), dispatcher = new EnvHttpProxyAgent();
for (const url of process.argv.slice(1)) fetch(url, { dispatcher, headers: { authorization: process.env.TOKEN } })"'

check 'uv downloads with the login in .netrc, after init' '
	echo greet | save requirements.txt
	printf "%s\n" [global] index-url=https://private.test/simple | save ~/.config/pip/pip.conf
	printf "%s\n" "machine private.test" "  login me" "  password $TOKEN" | save ~/.netrc
	as_dev pinfold init
	inside "" "uv pip install --python /usr/bin/python3 --target packages greet"
	grep hello packages/greet.py'

check 'cargo reads a private index, after init' '
	printf "%s\n" [package] name=\"mine\" version=\"1.0.0\" [dependencies] \
		"greet={version=\"1\", registry=\"my-work\"}" | save Cargo.toml
	save src/lib.rs </dev/null
	printf "%s\n" [registries.my-work] "index = \"sparse+https://private.test/crates/\"" \
		"credential-provider = \"cargo:token\"" | save ~/.cargo/config.toml
	printf "%s\n" [registries.my-work] "token = \"$TOKEN\"" | save ~/.cargo/credentials.toml
	as_dev pinfold init
	inside "--read $CLIENTS" "cargo generate-lockfile"
	grep greet Cargo.lock; server_saw "/greet .*$TOKEN"'

check 'gh opens a pull request and comments, and deletes no branch' '
	hosted github.com
	printf "%s\n" github.com: "  oauth_token: $TOKEN" "  user: me" "  users: {me: {oauth_token: $TOKEN}}" |
		save ~/.config/gh/hosts.yml
	echo "version: 1" | save ~/.config/gh/config.yml
	inside "--policy github" "git switch -qc work; git commit -qm Work --allow-empty; git push -qu origin work
		gh pr create --title Work --body Done; gh pr comment 1 --body More
		! gh api -X DELETE repos/team/shop/git/refs/heads/old
		! gh api graphql -f \"query=mutation { deleteRef(input: {refId: 1}) { clientMutationId } }\""
	printed "pull/1#comment"; grep -a createPullRequest $REMOTE/requests
	printed "gh: Pinfold refused.*deleteRef"; not grep -a -e ^DELETE -e deleteRef $REMOTE/requests'

end
