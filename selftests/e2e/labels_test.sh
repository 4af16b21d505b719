#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Labels side by side: their verdicts, their logs, their owners, and freezing and killing them.
# timeout: 900
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

as_other() { setpriv --reuid other --regid other --init-groups env HOME=/home/other "$@"; }

trial 'two labels have their own verdicts and logs, and others are unaffected' '
	as_dev mkdir ~/a ~/b
	hold left --write ~/a
	hold right --write ~/b
	tell left "echo x >~/a/left"
	not tell left "echo x >~/b/left"
	tell right "echo x >~/b/right"
	not tell right "echo x >~/a/right"
	as_dev touch ~/a/free ~/b/free
	[[ $(cd && echo a/* b/*) == "a/free a/left b/free b/right" ]]
	exits 0 as_dev pinfold status
	printed "^left +dev +enforce +running .* bash -s"
	exits 0 as_dev pinfold log left --denied
	printed "deny +create +$HOME/b/left +\[base:closed\]"
	not printed "right|allow"
	exits 0 as_dev pinfold log --denied
	printed "$HOME/a/right"
	exits 125 as_dev pinfold run --name left -- true
	printed "already have a label"
	release left
	release right
	whole left
	whole right'

trial 'a user can neither see nor control the labels of another' '
	hold mine
	as_dev test -r /var/log/pinfold/1000/mine.jsonl
	not as_dev test -w /var/log/pinfold/1000/mine.jsonl
	not as_other ls /var/log/pinfold/1000
	not as_other cat /var/log/pinfold/1000/mine.jsonl
	[[ $(as_other pinfold status --json) == "[]" ]]
	for command in log freeze thaw kill; do
		exits 1 as_other pinfold $command 1000/mine
		printed "no l"
	done
	exits 1 as_dev pinfold unload mine
	exits 1 pinfold unload mine
	(cd /tmp && as_other pinfold run --name mine -- true)
	tell mine :
	shows mine ".frozen == false"'

trial 'root owns the cgroup, in the slice of the user, with the limits' '
	echo "{version: 1, limits: {memory: 256M, pids: 50}}" >~/limits.yaml
	hold limited --policy ~/limits.yaml
	cgroup=$(cgroup_of limited)
	[[ $cgroup == /sys/fs/cgroup/user.slice/user-1000.slice/pinfold-*.scope ]]
	[[ $(cat "$cgroup"/{memory,pids}.max | xargs) == "268435456 50" ]]
	not as_dev sh -c "echo $(shows limited .pid) >$cgroup/../cgroup.procs"
	not tell limited "pinfold status"
	release limited
	await test ! -e "$cgroup"'

trial 'freeze, thaw and kill take in a process that is forking' '
	hold forker
	cgroup=$(cgroup_of forker)
	tell forker "hop() { echo >>beat; hop & }; (hop); (setsid sleep 1000 &)"
	await test -s beat
	as_dev pinfold freeze forker
	shows forker .frozen
	size=$(stat -c %s beat)
	sleep 1
	[[ $(stat -c %s beat) == "$size" ]]
	as_dev pinfold thaw forker
	await eval "((\$(stat -c %s beat) > size))"
	as_dev pinfold freeze forker
	as_dev pinfold kill forker
	not grep -s . "$cgroup/cgroup.procs"
	exits 137 wait $RUNNER
	[[ $(pinfold log forker --json | jq -r .op | grep -E "freeze|thaw|kill" | xargs) == \
		"freeze thaw freeze kill" ]]
	whole forker'

trial 'a follower sees records as they come, as text and without secrets' '
	export KEY=$SECRET
	hold watched --secret KEY
	pinfold log watched --follow >"$SCRATCH/live" &
	follower=$!
	tell watched "/bin/echo \"x\$KEY\"; : >\$(printf \"odd\\\\033\\\\377name\")"
	await grep -qF "odd\\x1b" "$SCRATCH/live"
	release watched
	wait $follower
	not grep -P "\\x1b" "$SCRATCH/live"
	logged watched ".argv == [\"/bin/echo\", \"x***\"]"
	not grep "$SECRET" /var/log/pinfold/1000/watched.jsonl'

finish
