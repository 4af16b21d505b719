#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Changing a running label: allow, reload and approvals.
# timeout: 1200
# shellcheck disable=SC2016,SC2317 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

notes() {
	as_dev mkdir ~/notes
	as_dev touch ~/notes/{a,b,c,d}
}

closed() { not tell "$1" "$2" && tail -n 1 "$SCRATCH/$1.out" | grep "Permission denied"; }
prompts() { as_dev pinfold approve --list "$1" >"$OUTPUT" && grep -qE "$2" "$OUTPUT"; }

# asks LABEL SCRIPT PATTERN ANSWER: the script pauses with that prompt. Returns its status.
asks() {
	tell "$1" "($2) &"
	await prompts "$1" "$3" || exit
	as_dev pinfold approve "$1" <<<"$4" || exit
	tell "$1" 'wait $!'
}

trial 'allow opens what is closed, for a time or for good, and nothing more' '
	notes
	hold one
	closed one "cat ~/notes/a"
	tell one "grep -q \"pinfold allow one --read .*/notes/a\" <(sleep 1; cat \$PINFOLD_DENIALS)"
	as_dev pinfold allow one --read ~/notes/a
	as_dev pinfold allow one --read ~/notes/b --for 20s
	tell one ": <~/notes/a && : <~/notes/b"
	closed one "echo planted >~/notes/a"
	await closed one ": <~/notes/b"
	as_dev pinfold allow one --read ~/notes/c --save
	await logged one ".op == \"policy\""
	as_dev pinfold run -- sh -c ": <~/notes/c && ! cat ~/notes/a"

	exits 1 as_dev pinfold allow one --read ~/.ssh/id_ed25519
	printed base:ssh-keys
	exits 1 as_dev pinfold allow one --write ~/.zshrc
	printed base:shell-startup
	as_dev pinfold allow one --write ~
	tell one "touch ~/notes/new"
	closed one "echo planted >>~/.zshrc"
	not planted ~/.zshrc ~/notes/a'

trial 'allow opens a port, directly and through the proxy' '
	listen "TCP-LISTEN:$PORT,fork"
	hold one --host example.test
	closed one "echo early >/dev/tcp/127.0.0.1/$PORT"
	tell one "curl -s --noproxy \"\" http://localhost:$PORT/early | grep -q \"Pinfold refused\""
	as_dev pinfold allow one --host "localhost:$PORT"
	tell one "echo direct >/dev/tcp/127.0.0.1/$PORT; ! curl -m 5 --noproxy \"\" localhost:$PORT/proxied"
	await grep -q direct "$RECEIVED"
	await grep -q proxied "$RECEIVED"
	not grep early "$RECEIVED"'

trial 'reload takes a good policy, and keeps the old one over a bad one' '
	notes
	echo "{version: 1}" | as_dev tee ~/own.yaml
	hold one --policy ~/own.yaml
	as_dev pinfold allow one --read ~/notes/b
	echo "{version: 1, files: {read: [~/notes/a], deny: [src]}}" >~/own.yaml
	as_dev pinfold reload one
	tell one ": <~/notes/a && : <~/notes/b"
	closed one "cat src/main.c"
	echo "{version: 1, files: {raed: []}}" >~/own.yaml
	exits 1 as_dev pinfold reload one
	printed "own.yaml:1:.*raed"
	closed one "cat src/main.c"
	echo "{version: 1}" >~/own.yaml
	as_dev pinfold reload one --reset
	tell one "cat src/main.c"
	closed one "cat ~/notes/b"'

trial 'no label and no other user can change one, or answer for it' '
	notes
	hold one --ask
	hold two --mode monitor
	tell one "cat ~/notes/a &"
	await prompts one notes/a
	for command in "allow one --read $HOME/notes" "reload one" "approve one"; do
		not tell one "echo run | pinfold $command"
		not tell two "echo run | pinfold $command"
		not runuser -u other -- sh -c "cd /; echo run | pinfold ${command/one/1000/one}"
	done
	not logged one ".op == \"policy\" or (.verdict == \"allow\" and (.target | test(\"notes\")?))"
	as_dev pinfold allow one --read ~/notes
	await logged one ".op == \"policy\""'

trial 'each answer lasts as long as it says' '
	notes
	listen "TCP-LISTEN:$PORT,fork"
	hold one --ask
	asks one "cat ~/notes/a" "/usr/bin/cat .pid [0-9]+. wants" once
	not asks one "cat ~/notes/a" "read .*/notes/a" no
	closed one "cat ~/notes/a"
	asks one "cat ~/notes/b" notes/b run
	tell one "cat ~/notes/b"
	asks one "cat ~/notes/c" notes/c always
	as_dev pinfold run -- sh -c ": <~/notes/c && ! cat ~/notes/b"
	asks one "echo direct >/dev/tcp/127.0.0.1/$PORT" "connect 127.0.0.1:$PORT" once
	await grep -q direct "$RECEIVED"
	asks one "curl -s http://paste.example.test | grep \"said no\"" "connect paste.example" no'

trial 'secrets are not asked about, repeats are merged, and silence is no' '
	notes
	as_dev touch ~/notes/{1..12}
	hold one --ask
	closed one "cat ~/.ssh/id_ed25519"
	closed one "echo planted >>~/.zshrc"
	not prompts one .
	tell one "for i in 1 2 3; do { : <~/notes/a && touch leaked; } & done"
	await prompts one "3 calls wait"
	tell one "for i in {1..12}; do { : <~/notes/\$i && touch leaked; } & done"
	await logged one ".reason == \"the user has been asked too often\""
	prompts one .
	(($(grep -c "wants to" "$OUTPUT") == 8))
	tell one wait
	not test -e leaked
	await logged one ".verdict == \"deny\" and .reason == \"the user didn'\''t answer\""'

check 'the desktop is told that a prompt is waiting' '
	notes
	export DBUS_SESSION_BUS_ADDRESS=unix:path=$SCRATCH/bus
	outside setpriv --reuid dev dbus-daemon --session --address "$DBUS_SESSION_BUS_ADDRESS"
	await test -S "$SCRATCH/bus"
	outside setpriv --reuid dev sh -c "exec dbus-monitor >$SCRATCH/heard"
	await test -s "$SCRATCH/heard"
	hold one --ask
	asks one "cat ~/notes/a" notes/a once
	await grep -q "one is waiting for your approval" "$SCRATCH/heard"
	release one'

finish
