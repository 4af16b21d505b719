#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The proxy as a process of its own, in real runs. unit/egress_test.c has the finer cases.
# shellcheck disable=SC2016,SC2317 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

# Start a run that may reach a server outside, and give its shell `tunnel FD`.
start_run() {
	listen "TCP-LISTEN:$PORT,fork"
	hold one "$@"
	tell one 'tunnel() {
		eval "exec $1<>/dev/tcp/127.0.0.1/${HTTP_PROXY##*:}" &&
		printf "CONNECT 127.0.0.1:%s HTTP/1.1\r\n\r\n" '"$PORT"' >&$1 &&
		read -rt 60 -u $1 _ answer _ && read -ru $1 && [[ $answer == 200 ]]
	}'
}

sends() { tell one "echo $2 >&$1" && await grep -q "$2" "$RECEIVED"; }
proxy_pid() { pgrep -x -P "$RUNNER" pinfold-proxy; }
has_exited() { [[ $(ps -o state= -p "$1") != [!Z] ]]; }

trial 'serves and records while the supervisor is blocked, and dies with it' '
	start_run --host "127.0.0.1:$PORT"
	kill -STOP $RUNNER
	tell one "tunnel 5"
	sends 5 first
	tell one "tunnel 6"
	sends 6 second
	sends 5 third
	await logged one ".via == \"proxy\" and .verdict == \"allow\""

	proxy=$(proxy_pid)
	kill -STOP $proxy
	kill -KILL $RUNNER
	await has_exited $proxy
	not tell one "tunnel 7"'

trial 'is private, is replaced if killed, and follows a reload' '
	echo "{version: 1, network: {allow: [\"127.0.0.1:$PORT\"]}}" | as_dev tee ~/own.yaml
	LOCALDOMAIN=example.test start_run --policy ~/own.yaml
	tell one "tunnel 5"
	proxy=$(proxy_pid)
	[[ $(readlink /proc/$proxy/exe) == /usr/libexec/pinfold/pinfold-proxy ]]
	[[ $(ps -o user= -p $proxy) == dev ]]
	cmp /proc/{$proxy,$RUNNER}/cgroup
	[[ $(readlink /proc/$proxy/fd/[012] | uniq) == /dev/null ]]
	[[ $(tr "\0" " " </proc/$proxy/environ) == "LOCALDOMAIN=example.test " ]]
	as_dev cat /proc/$RUNNER/environ >/dev/null
	not as_dev cat /proc/$proxy/environ
	exits 1 as_dev pinfold allow one --write /usr/libexec/pinfold/pinfold-proxy
	printed "because of pinfold:"

	kill -KILL $proxy
	tell one "timeout 60 cat <&5; ((\$? != 124)) && tunnel 6"
	sends 6 again

	echo "{version: 1}" >~/own.yaml
	as_dev pinfold reload one
	tell one "timeout 60 cat <&6"
	not tell one "tunnel 7"
	proxy=$(proxy_pid)
	release one
	wait $RUNNER
	has_exited $proxy
	logged one ".via == \"proxy\" and .verdict == \"deny\" and .exe == \"/usr/bin/bash\""'

finish
