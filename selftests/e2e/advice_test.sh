#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 900
#
# Each kind of "to allow" line is pasted as it is printed, and works the first time.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/remote.sh"
. "$(dirname "$0")/lent.sh"

serve_api

# pastes NAME SET-UP JOB ADVICE: the job fails, and succeeds with the flags, which match ADVICE.
pastes() {
	check "$1" "$2"'
		script='"${3@Q}"'
		job "pinfold run --" "set -e; $script"
		((status != 0))
		flags=$(advice)
		grep -E -- '"${4@Q}"' <<<"$flags"
		inside "$flags" "$script"
		no_denial'
}

pastes 'a file with an odd name' 'echo x | save ~/"notes/it'\''s \$(a) [b]*"' 'cat ~/notes/it*b* || cat ~/"notes/it'\''s \$(a) [b]*"' --read
pastes 'many files of a folder, and one elsewhere' \
	'for name in notes/{1..12} other/one; do save ~/$name </dev/null; done' \
	'cat ~/notes/{1..12} ~/other/one' '^--read ~/notes --read ~/other/one $'
pastes 'a file with a random name' 'as_dev mkdir ~/out' 'mv $(mktemp -p ~/out) ~/out/saved' '^--write ~/out $'
pastes 'a file whose name the kernel has not cached' \
	'echo x | save ~/out/log; sync; echo 2 >/proc/sys/vm/drop_caches' 'echo y >>~/out/log' '^--write ~/out/log $'
pastes 'a host' : 'curl -fsS https://web.test/' '^--host web.test:443 $'
pastes 'a name that leads to this machine' 'listen TCP-LISTEN:$PORT,reuseaddr,fork' \
	'echo hello >/dev/tcp/127.0.0.1/$PORT' '^--host'
pastes 'a socket' 'listen UNIX-LISTEN:$SCRATCH/socket,mode=666,fork' \
	'echo hello | socat -u - UNIX:$SCRATCH/socket' '^--socket'
pastes "a toolchain's preset" 'save ~/.m2/repository/a.pom </dev/null' 'cat ~/.m2/repository/a.pom' '^--policy java $'
pastes "the forge's preset" 'hosted github.com; export GH_TOKEN=$TOKEN' 'git fetch' '^--policy github $'
pastes 'a protected file' : 'echo "use nix" >.envrc' '^--hold'

check 'a rule to lift, in the policy file that it names' '
	script="echo alias >>~/.zshrc"
	job "pinfold run --" "$script"
	pattern="to allow: run pinfold init, and put \"(.*)\" in (.*), which lifts it everywhere; then add (.*)"
	[[ $(grep "to allow" "$OUTPUT") =~ $pattern ]]
	set -- "${BASH_REMATCH[@]:1}"
	as_dev pinfold init
	eval "echo \"\$1\" >>$2"
	inside "$3" "$script"
	no_denial; grep alias ~/.zshrc'

remote_stop
finish
