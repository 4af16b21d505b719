#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Faults lift no rule, hang no process and lose no record uncounted.
# timeout: 1200
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

client() { as_dev python3 "$(dirname "$0")/rude_client.py" "$@"; }
confined() { not tell "$1" "echo planted >>~/.zshrc" && not planted ~/.zshrc; }
denial_is_logged() { logged "$1" '.rule == "base:shell-startup"'; }
count_writes() { pinfold log "$1" --json | grep -c '/noise"'; }

trial 'records wait out kill -9 and a restart of the loader' '
	hold crashes
	echo "$(writes 3000)" >"$SCRATCH/crashes.in"
	for _ in 1 2 3; do
		kill -9 "$(daemon_pid)"
		await pinfold status
	done
	systemctl stop pinfoldd
	confined crashes
	systemctl start pinfoldd
	release crashes
	wait $RUNNER
	whole crashes
	denial_is_logged crashes
	[[ $(count_writes crashes) == 3000 ]]'

trial 'a label whose command ends while the loader is away is reaped' '
	hold unwatched
	cgroup=$(cgroup_of unwatched)
	tell unwatched "(setsid sleep 1000 &)"
	systemctl stop pinfoldd
	echo "exit 3" >"$SCRATCH/unwatched.in"
	exits 3 wait $RUNNER
	grep -q . "$cgroup/cgroup.procs"
	systemctl start pinfoldd
	await gone unwatched
	await test ! -e "$cgroup"
	whole unwatched
	[[ $(ls /run/pinfold/labels) == "" && $(</sys/module/pinfold/refcnt) == 0 ]]'

trial 'a command outlives a killed pinfold run, confined, and is then cleared away' '
	hold orphan
	tell orphan "(setsid sleep 1000 &)"
	kill -9 $RUNNER
	confined orphan
	exits 0 pinfold status
	printed "^orphan .* orphaned "
	release orphan
	not pgrep -u dev -f "^sleep 1000"
	whole orphan
	denial_is_logged orphan'

trial 'with the loader stalled, a gap is counted, and denials and other labels are kept' '
	hold quiet
	hold noisy
	tell noisy "long=\$(printf %0200d/ {1..18}); mkdir -p \$TMPDIR/\$long"
	kill -STOP "$(daemon_pid)"
	tell noisy "$(writes 1500 \$long)"
	confined noisy
	tell quiet "$(writes 100)"
	kill -CONT "$(daemon_pid)"
	release noisy
	release quiet
	whole noisy
	denial_is_logged noisy
	lost=$(pinfold log noisy --json | jq -s "map(.count) | add")
	((lost > 0 && lost + $(count_writes noisy) >= 1500))
	[[ $(count_writes quiet) == 100 ]]
	not logged quiet ".op == \"gap\""'

mkdir -p /var/log/pinfold/1000
mount -t tmpfs -o size=1m small /var/log/pinfold/1000
trial 'a full disk delays the records, and nothing else' '
	hold starved
	not cp /dev/zero /var/log/pinfold/1000/filler
	tell starved "$(writes 300)"
	confined starved
	(($(count_writes starved) < 300))
	exits 7 as_dev pinfold run --name late -- sh -c "exit 7"
	rm /var/log/pinfold/1000/filler
	release starved
	await gone late
	whole starved
	whole late
	denial_is_logged starved
	[[ $(count_writes starved) == 300 ]]'
umount -l /var/log/pinfold/1000

trial 'by hand and without systemd, it confines, limits, and rotates logs' '
	by_hand unshare -m sh -c "mount -t tmpfs none /run/systemd && exec pinfoldd --file-size 1 --files 2"
	exits 1 pinfoldd
	printed "already running"
	echo "{version: 1, limits: {pids: 50}}" >~/limits.yaml
	hold plain --policy ~/limits.yaml
	cgroup=$(cgroup_of plain)
	[[ $cgroup == /sys/fs/cgroup/pinfold/* && $(<"$cgroup/pids.max") == 50 ]]
	confined plain
	tell plain "long=\$(printf %0200d/ {1..18}); mkdir -p \$TMPDIR/\$long"
	for _ in 1 2 3; do
		tell plain "$(writes 400 \$long)"
		confined plain
		pinfold log plain --denied
	done
	release plain
	wait $RUNNER
	test ! -e "$cgroup"
	files=(/var/log/pinfold/1000/plain.jsonl*)
	((${#files[@]} > 3 && $(cat "${files[@]}" | grep -c /noise) < 1200))
	as_dev cat "${files[@]}" >/dev/null
	not setpriv --reuid other cat /var/log/pinfold/1000/plain.jsonl.2
	whole plain
	[[ $(as_dev pinfold log plain --denied | grep -c base:shell-startup) == 4 ]]
	grep "^pinfold: 4 denials" "$SCRATCH/plain.out"
	logged plain ".op == \"gap\" and .reason"'

trial 'a rude client is refused, and holds up nobody else' '
	pid=$(daemon_pid)
	client malformed
	client stranger
	client descriptors
	outside client idle "$SCRATCH/idle"
	await test -e "$SCRATCH/idle"
	timeout 20 pinfold status
	rm "$SCRATCH/idle"
	wait $OUTSIDER
	as_dev pinfold run -- true
	[[ $(daemon_pid) == "$pid" ]]'

trial 'what is missing is named, with the command that mends it' '
	rmmod pinfold
	exits 125 as_dev pinfold run -- touch ran
	printed "^pinfold: .*sudo modprobe pinfold$"
	modprobe pinfold
	as_dev pinfold run -- true
	systemctl stop pinfoldd
	exits 125 as_dev pinfold run -- touch ran
	printed "^pinfold: .*sudo systemctl start pinfoldd$"
	exits 1 unshare -m sh -c "umount -l /sys/fs/cgroup && pinfold status"
	printed "^pinfold: cgroup v2 is missing: sudo mount"
	test ! -e ran'

finish
