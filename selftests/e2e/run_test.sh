#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.12 arm64
#
# The command line of `pinfold run`: statuses, policies, the environment, signals and clean-up.
# timeout: 1800
# shellcheck disable=SC2016,SC2034 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
become_dev

gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }
stopped() { grep -qs '^State:.T' "/proc/$1/status"; }
policy() { mkdir -p "$(dirname "$1")" && printf 'version: 1\n%s\n' "$2" >"$1"; }

# start SCRIPT: runs it in the background, as $supervisor and $child, until it has got going.
start() {
	pinfold run -- bash -c "$1"'; echo $$ >pid; while :; do sleep 0.1; done' >"$OUTPUT" 2>&1 &
	supervisor=$!
	await test -s pid
	child=$(<pid)
}

# refuses MESSAGE ARGUMENT...: nothing is launched.
refuses() {
	exits 125 pinfold run "${@:2}" -- touch launched
	printed "$1"
	not test -e launched
}

check 'returns the status of the command, and says nothing' '
	exits 42 pinfold run -- sh -c "exit 42"
	not test -s "$OUTPUT"'
check 'returns 127 and 126 as env does' '
	exits 127 pinfold run -- no-such-command
	printed "no-such-command: No such file"
	exits 126 pinfold run -- src/main.c'
check 'dies of the signal that the command died of' '
	exits 0 python3 -c "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]) != -2)" \
		pinfold run -- python3 -c "import signal as s; s.signal(2, s.SIG_DFL); s.raise_signal(2)"'
check 'refuses a wrong command line' '
	refuses "--nonsense is not an option" --nonsense
	refuses sometimes --mode sometimes
	refuses "missing as the workspace: No such file" --workspace missing
	refuses "no-such-policy" --policy no-such-policy
	refuses "name" --name ../up
	refuses "isn.t set" --secret UNSET
	refuses "takes the name" --secret "$SECRET"
	not leaked
	exits 125 pinfold run'
check 'refuses a wrong policy, with its place' '
	policy bad.yaml "fiels: {}"
	refuses "bad.yaml:2:1: .*files" --policy bad.yaml'
check 'leaves the options of the command to it' '
	exits 0 pinfold run printf "%s|" --mode "a b" ""
	printed "^--mode\|a b\|\|$"'

check 'adds up the preset of the command, policies and flags' '
	mkdir ~/a ~/b ~/c ~/d
	policy ~/.config/pinfold/touch.yaml "files: {write: [~/a]}"
	policy b.yaml "files: {write: [~/b]}"
	exits 1 pinfold run --policy b.yaml --write ../c -- touch ~/{a,b,c,d}/new
	[[ $(cd ~ && echo ?/new) == "a/new b/new c/new" ]]'
check 'picks up no policy from the repository' '
	policy touch.yaml "files: {write: [~]}"
	exits 1 pinfold run -- touch ~/new
	not test -e ~/new'
check 'takes another workspace' '
	mkdir ~/other
	exits 1 pinfold run --workspace ../other -- touch ~/other/new new
	test -e ~/other/new
	not test -e new'
check 'follows a workspace that the user renames' '
	start "trap \"touch after; exit\" USR1"
	mv ~/project ~/renamed
	kill -USR1 $supervisor
	wait $supervisor
	test -e ~/renamed/after'

check 'passes on only the variables that are asked for' '
	policy env.yaml "env: {keep: [KEPT], set: {SET: a}}"
	KEPT=1 FLAG=2 DROPPED=3 exits 0 pinfold run --name named --policy env.yaml --env FLAG \
		--env GIVEN=b=c -- env
	for line in KEPT=1 FLAG=2 SET=a GIVEN=b=c "HOME=$HOME" PINFOLD_LABEL=named; do
		printed "^$line$"
	done
	not printed DROPPED'
check 'passes on a secret, and keeps it out of the log' '
	KEY=$SECRET exits 0 pinfold run --secret KEY -- sh -c "/bin/echo marker \$KEY"
	leaked
	exits 0 pinfold log --json
	printed marker
	not leaked'
check 'starts the command as it was started, but unable to gain privileges' '
	look="grep -E \"^Sig(Blk|Ign)\" /proc/self/status; ulimit -Sn; ls /proc/self/fd; umask"
	ulimit -Sn 500
	launch() { env --ignore-signal=HUP --block-signal=USR2 "$@" bash -c "$look"; }
	diff <(launch 3>&- 63>&- 62>&-) <(launch pinfold run --)
	pinfold run -- grep -q "^NoNewPrivs:.1" /proc/self/status'
check 'works with its standard streams closed' '
	pinfold run -- sh -c "test ! -e /proc/self/fd/0 && touch ran" <&- >&- 2>&-
	test -e ran'
check 'lets a pipeline see the command close its output' '
	pinfold run -- sh -c "exec >&-; until test -e seen; do sleep 0.1; done" |
		{ timeout 60 cat && touch seen || { touch seen late; }; }
	not test -e late'

check 'gives each run a short TMPDIR, and removes it' '
	tmp=$(pinfold run -- sh -c "mkdir -p \$TMPDIR/a/b && chmod 0 \$TMPDIR/a && echo \$TMPDIR")
	((${#tmp} > 0 && ${#tmp} < 32))
	not test -e "$tmp"'
check 'keeps a cache for each project' '
	mkdir ~/other
	pinfold run -- sh -c "touch \$XDG_CACHE_HOME/kept"
	(cd src && pinfold run -- sh -c "test -e \$XDG_CACHE_HOME/kept")
	(cd ~/other && pinfold run -- sh -c "test ! -e \$XDG_CACHE_HOME/kept")
	not test -e ~/.cache/kept'
check 'ends what the command left running' '
	pinfold run -- sh -c "setsid sh -c \"trap : TERM HUP; echo \\\$\\\$ >pid; sleep 500\" &
		until test -s pid; do sleep 0.1; done"
	gone "$(<pid)"'

check 'passes signals on' '
	start "trap \"echo usr1\" USR1; trap \"exit 7\" TERM"
	kill -USR1 $supervisor
	await printed usr1
	kill -TERM $supervisor
	exits 7 wait $supervisor'
check 'stops with the command, and goes on when either is continued' '
	start :
	for continued in $supervisor $child; do
		kill -STOP $child
		await stopped $supervisor
		kill -CONT $continued
		await not stopped $supervisor
		await not stopped $child
	done
	kill -STOP $child
	await stopped $supervisor
	kill -KILL $child
	await gone $supervisor'
check 'still confines the command when the supervisor is killed' '
	start "trap \"echo planted >>~/.zshrc; exit\" USR1"
	kill -KILL $supervisor
	await gone $supervisor
	kill -USR1 $child
	await gone $child
	printed "Permission denied"
	not planted ~/.zshrc'
finish
