#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Runs work under each version of systemd, and outlive a process that runs out of memory.
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

HERE=$(realpath "$(dirname "$0")")

# without PROPERTY...: until the end of the case, the daemon talks to a systemd that lacks these.
without() {
	outside python3 "$HERE/old_systemd.py" "$SCRATCH/private" "$@"
	await test -S "$SCRATCH/private"
	by_hand unshare -m sh -c "mount --bind $SCRATCH/private /run/systemd/private && exec pinfoldd"
}

outlives_oom() {
	local scope

	echo "{version: 1, limits: {memory: 32M}}" >~/limits.yaml
	hold hungry --policy ~/limits.yaml
	scope=$(cgroup_of hungry)
	not tell hungry "tail /dev/zero"
	grep -q "^oom_kill [1-9]" "$scope/memory.events"
	[[ $(systemctl show --value -p OOMPolicy "${scope##*/}") == continue ]]
	tell hungry "sleep 1"
	release hungry
}

trial 'a run outlives an OOM kill' outlives_oom
trial 'so it does without PIDFDs, as on Debian 12' 'without PIDFDs; outlives_oom'
trial 'a run starts, confined, without an OOMPolicy for scopes either' '
	without PIDFDs OOMPolicy
	exits 2 as_dev pinfold run -- sh -c "echo planted >>~/.zshrc"
	not planted ~/.zshrc'

# recovers COMMAND...: the units know a user's home only from the list of accounts.
recovers() {
	local HOME=/home/dev

	exits 137 as_dev pinfold run --hold .envrc -- bash -c 'echo planted >.envrc; echo $PPID >pid; sleep 100' &
	await test -s pid
	kill -9 "$(<pid)"
	wait $!
	test -e .envrc
	"$@"
	test ! -e .envrc
	as_dev pinfold review --reject | grep -x +planted
	pkill -x sleep -u dev || true
}

check 'the unit that runs at boot puts back what a dead run held' 'recovers systemctl restart pinfold-recover'
check "so does the start of the user's own systemd, at login" '
	recovers systemctl restart "user@$(id -u dev)"
	systemctl stop "user@$(id -u dev)"'

finish
