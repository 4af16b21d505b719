#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.12 arm64
# timeout: 900
#
# Real tools through the proxy, and the manual's recipes for credentials.
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/remote.sh"

TOKEN=token-$RANDOM-$RANDOM
# ssh takes its home from /etc/passwd.
SSH=/home/dev/.ssh

start_ssh() {
	as_dev mkdir -m 700 $SSH
	as_dev ssh-keygen -qt ed25519 -N '' -f $SSH/id_ed25519
	ssh-keygen -qt ed25519 -N '' -f $REMOTE/host_key
	echo "git.test $(cat $REMOTE/host_key.pub)" >$SSH/known_hosts
	# sshd turns down an account whose password is locked.
	usermod -p "*" dev
	mkdir -p /run/sshd
	remote_serve 22 /usr/sbin/sshd -De -f /dev/null -h $REMOTE/host_key \
		-o AuthorizedKeysFile=$SSH/id_ed25519.pub -o KexAlgorithms=curve25519-sha256
}

start_agent() {
	export SSH_AUTH_SOCK=$SCRATCH/agent
	outside setpriv --reuid dev --regid dev --clear-groups ssh-agent -Da "$SSH_AUTH_SOCK"
	await test -S "$SSH_AUTH_SOCK"
	as_dev ssh-add -q $SSH/id_ed25519
}

publish() {
	rm -rf $REMOTE/repo.git
	install -d -o dev $REMOTE/repo.git
	as_dev git clone -q --bare . $REMOTE/repo.git
}

push_to() {
	echo "git clone -q $1 copy && cd copy && git commit -qm Pushed --allow-empty ${2-} && git push -q"
}

pushed() { [[ $(as_dev git -C $REMOTE/repo.git log -1 --format=%s) == Pushed ]]; }

remote_start web.test other.test registry.test git.test github.com
remote_serve 443 python3 -B "$(dirname "$0")/forge.py" "$TOKEN"
start_ssh

FLAGS='--host web.test' works 'curl over TLS, plain HTTP and SOCKS5' : '
	curl -sS https://WEB.test./a http://web.test/b &&
	curl -sS -x "socks5h://${HTTPS_PROXY#*//}" https://web.test/c' '
	test "$(grep -c ^hello "$OUTPUT")" = 3
	no_denial
	logged ".target == \"web.test:443\" and .verdict == \"allow\" and .via == \"proxy\""
	grep -q "query.* web.test" $REMOTE/queries'

check 'a refused name is explained, recorded and never looked up' '
	job "pinfold run --host web.test --" "curl -sS http://refused-1.test https://refused-2.test;
		curl -sS -x socks5h://\${HTTPS_PROXY#*//} https://refused-3.test;
		curl -sS -m 60 --noproxy \* https://refused-4.test; getent hosts refused-5.test"
	printed "refused refused-1.test:80.*pinfold allow .* --host refused-1.test:80"
	printed "--host refused-2.test"
	logged ".target == \"refused-3.test:443\" and .verdict == \"deny\" and .exe == \"/usr/bin/curl\""
	curl -sS http://unconfined.test
	grep -q unconfined.test $REMOTE/queries
	not grep refused $REMOTE/queries $REMOTE/requests'

FLAGS='--host web.test' ERROR="Couldn't connect|Could not connect|Failed to connect" \
	blocks 'going round the proxy' ': >$REMOTE/requests' \
	"curl -sS --noproxy '*' --resolve web.test:80:$REMOTE_ADDRESS http://web.test/direct" \
	'grep -q direct $REMOTE/requests'

FLAGS='--host web.test' ERROR='other.test:443' blocks 'another TLS server name' \
	': >$REMOTE/requests' 'curl -sS --connect-to ::web.test: https://other.test/front' \
	'grep -q front $REMOTE/requests'

FLAGS='--host web.test' ERROR='other.test:80' blocks 'another Host in a tunnel' \
	': >$REMOTE/requests' 'curl -sS -p -H "Host: other.test" http://web.test/front' \
	'grep -q front $REMOTE/requests'

# The server hangs up once it has the path, so that curl doesn't wait for an answer.
for name in loopback self; do
	FLAGS="--host $name.test:\$PORT" ERROR='it leads to' blocks "a name for $name" \
		'listen TCP-LISTEN:$PORT,readbytes=16' \
		"curl -sS -m 5 http://$name.test:\$PORT/planted" 'planted "$RECEIVED"'
done

check 'the proxy serves no one outside its label' '
	outside as_dev pinfold run --host web.test -- sh -c \
		"curl -sS http://web.test >inside; echo \$HTTP_PROXY >proxy; until [ -e done ]; do sleep 0.2; done"
	await test -s proxy
	exits 0 as_dev curl -sS -x "$(cat proxy)" http://web.test
	touch done
	wait
	printed "only its own label"
	grep -q hello inside'

check 'chains to an upstream proxy' '
	printf "%s\n" "Port 3128" "BasicAuth me hush" "LogFile \"/tmp/upstream.log\"" >$REMOTE/upstream
	remote_serve 3128 tinyproxy -d -c $REMOTE/upstream
	export {http,https}_proxy=http://me:hush@$REMOTE_ADDRESS:3128
	job "pinfold run --host web.test --" "curl -sS https://web.test/a http://web.test/b; env"
	test "$(grep -c ^hello "$OUTPUT")" = 2
	not grep hush "$OUTPUT"
	grep -q "CONNECT web.test:443" /tmp/upstream.log
	grep -q "GET http://web.test/b" /tmp/upstream.log'

works 'npm install, after init' '
	echo {} | save package.json
	printf "%s\n" registry=https://registry.test/npm/ "//elsewhere.test/:_authToken=$SECRET" |
		save ~/.npmrc
	as_dev pinfold init' 'npm install greet' '
	grep -q hello node_modules/greet/index.js
	no_denial
	not grep -r "$SECRET" ~/.config'

works 'pip install into a venv, after init' '
	echo greet | save requirements.txt
	printf "%s\n" [global] index-url=https://registry.test/simple | save ~/.config/pip/pip.conf
	as_dev pinfold init' '
	python3 -m venv --without-pip --system-site-packages .venv &&
	.venv/bin/python -m pip install -r requirements.txt' '
	grep -q hello .venv/lib/*/site-packages/greet.py
	no_denial'

FLAGS='--host git.test --secret GIT_TOKEN' works 'git clone and push over HTTPS' '
	publish
	export GIT_TOKEN=$TOKEN
	as_dev git config --global credential.https://git.test.helper \
		"!f() { echo username=me; echo password=\$GIT_TOKEN; }; f"' \
	"$(push_to https://git.test/repo.git) && /bin/true \$GIT_TOKEN" '
	pushed
	no_denial
	logged ".argv[0]? == \"/bin/true\" and (.argv | length) == 2"
	not has_record "tostring | contains(\"$TOKEN\")"'

FLAGS='--policy github --secret GH_TOKEN' works 'the same with the github preset' \
	'publish; export GH_TOKEN=$TOKEN' "$(push_to https://github.com/repo.git)" 'pushed; no_denial'

FLAGS='--host git.test:22 --ssh-agent' works 'git clone, a signed commit and push over SSH' '
	publish
	start_agent
	as_dev git config --global gpg.format ssh
	as_dev git config --global user.signingKey $SSH/id_ed25519.pub
	echo "dev@example.test $(cat $SSH/id_ed25519.pub)" >$REMOTE/signers' \
	"$(push_to git.test:$REMOTE/repo.git -S)" '
	pushed
	no_denial
	as_dev git -C $REMOTE/repo.git -c gpg.ssh.allowedSignersFile=$REMOTE/signers verify-commit HEAD'

FLAGS='--ssh-agent' blocks 'reading a key with --ssh-agent' start_agent "cat $SSH/id_ed25519" \
	'grep -q PRIVATE "$OUTPUT"'

FLAGS='--env SSH_AUTH_SOCK' blocks 'the SSH agent without --ssh-agent' start_agent 'ssh-add -l' \
	'grep -q SHA256 "$OUTPUT"'

remote_stop
rm -r $SSH
usermod -p "!" dev
finish
