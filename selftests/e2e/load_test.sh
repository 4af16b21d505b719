#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pinfold load: services, slices and containers, and root inside them.
# timeout: 1200
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

export SERVICE=/sys/fs/cgroup/system.slice/probe.service

# serve NAME [SETTING]...: write a unit for a shell that runs what `tell` gives it.
serve() {
	mkfifo -m 666 "$SCRATCH/$1.in"
	printf '%s\n' '[Service]' "Environment=HOME=$HOME" "WorkingDirectory=$PWD" \
		"ExecStart=bash -c 'exec bash -s <>$SCRATCH/$1.in >>$SCRATCH/$1.out 2>&1'" "${@:2}" \
		>"/run/systemd/system/$1.service"
	systemctl daemon-reload
}

# The host's own root, seen through an overlay, with folders that only the container has.
container() {
	cd "$SCRATCH"
	mkdir upper work root
	mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay root
	mkdir -p root/app root/vault "root$SCRATCH"
	echo "$SECRET" >root/vault/key
	mount --bind . "root$SCRATCH"
	mount --rbind /dev root/dev
	mount -t proc proc root/proc
	cd root
	pivot_root . mnt
	umount -l /mnt
	echo 0 >&3
	exec bash -s <>"$SCRATCH/box.in" >"$SCRATCH/box.out" 2>&1 3>&-
}

trial 'a service is confined across a restart, until it is unloaded' '
	serve probe User=dev \
		"ExecStartPre=+pinfold load --cgroup $SERVICE --user dev --workspace $PWD"
	for action in start restart; do
		systemctl $action probe
		tell probe "echo x >$action"
		not tell probe "echo planted >>~/.zshrc"
		not planted ~/.zshrc
		logged probe.service ".target == \"$HOME/.zshrc\" and .verdict == \"deny\""
		logged probe.service ".target == \"$PWD/$action\" and .verdict == \"allow\""
	done
	exits 1 as_dev pinfold unload probe.service
	pinfold unload probe.service
	whole probe.service
	tell probe "echo planted >>~/.zshrc"
	planted ~/.zshrc'
systemctl stop probe

trial 'a slice confines the services that start in it later' '
	serve probe Slice=pen.slice
	systemctl start pen.slice
	[[ $(pinfold load --cgroup /sys/fs/cgroup/pen.slice --workspace .) == pen.slice ]]
	for action in start restart; do
		systemctl $action probe
		tell probe "echo x >$action"
		not tell probe "echo x >/etc/planted"
	done
	test ! -e /etc/planted
	systemctl stop pen.slice
	await gone pen.slice
	whole pen.slice'

trial 'root stays inside, even in monitor mode' '
	serve probe "ExecStartPre=+pinfold load --cgroup $SERVICE --mode monitor"
	systemctl start probe
	pid=$(daemon_pid) recorder=$(recorder_of 0)
	swappiness=$(</proc/sys/vm/swappiness)
	tell probe "[[ \$EUID == 0 ]] && touch /etc/monitored && rm /etc/monitored"
	for attempt in "kill -9 $pid" "kill -STOP $pid" "systemctl stop pinfoldd" \
		"kill -9 $recorder" "kill -STOP $recorder" \
		"echo 1 >/sys/fs/cgroup/system.slice/pinfoldd.service/cgroup.kill" \
		"rmmod pinfold" "modprobe dummy" "pinfold unload probe.service" "pinfold status" \
		"systemd-run true" "echo \$\$ >/sys/fs/cgroup/cgroup.procs" \
		"echo 7 >/proc/sys/vm/swappiness" "mount -t tmpfs none /mnt" "head -c 1 /dev/vda" \
		"rm /run/pinfold/control" ": >/var/log/pinfold/0/probe.service.jsonl" \
		"cat /var/log/pinfold/0/probe.service.jsonl" "mv /var/log /var/gol" \
		"rm /usr/sbin/pinfoldd"; do
		not tell probe "$attempt"
	done
	[[ $(daemon_pid) == "$pid" && $(</proc/sys/vm/swappiness) == "$swappiness" ]]
	[[ $(recorder_of 0) == "$recorder" ]]
	not mountpoint -q /mnt
	test ! -e /sys/module/dummy
	grep -qx "$(systemctl show --value -p MainPID probe)" "$SERVICE/cgroup.procs"
	logged probe.service ".op == \"signal\" and .target == \"pid:$pid\""
	pinfold unload probe.service
	tell probe "kill -0 $pid && pinfold status && head -c 1 /dev/vda && systemd-run true"'
systemctl stop probe
rm /run/systemd/system/probe.service

mkdir /sys/fs/cgroup/box
trial 'a container on an overlay is judged by its own paths' '
	mkfifo "$SCRATCH/box.in"
	export -f container
	export SECRET
	outside unshare -m bash -ec container 3>/sys/fs/cgroup/box/cgroup.procs
	tell box "cat /vault/key && echo x >/etc/before"
	echo "{version: 1, files: {deny: [/vault]}}" >~/box.yaml
	pinfold load --policy ~/box.yaml --cgroup /sys/fs/cgroup/box --workspace /app
	tell box "cd /app && cp /etc/passwd . && mkdir d && mv passwd d && grep -q root d/passwd"
	not tell box "cat /vault/key"
	not tell box "echo x >>/etc/passwd"
	not tell box "echo x >/app/.mcp.json"
	[[ $(cd "$SCRATCH/upper" && find app etc -type f | sort | xargs) == \
		"app/d/passwd etc/before" ]]
	logged box ".target == \"/vault/key\" and .verdict == \"deny\""'
await rmdir /sys/fs/cgroup/box

trial 'a load that is wrong loads nothing' '
	exits 1 pinfold load --cgroup /sys/fs/cgroup/system.slice
	printed "holds the loader itself"
	exits 1 pinfold load --cgroup /sys/fs/cgroup
	exits 1 pinfold load --cgroup /tmp
	printed "not a cgroup"
	exits 1 as_dev pinfold load --cgroup /sys/fs/cgroup/user.slice
	printed "only root"
	[[ $(pinfold status --json) == "[]" ]]'

finish
