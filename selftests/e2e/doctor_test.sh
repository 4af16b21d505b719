#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pinfold doctor passes where Pinfold works, and names each fault with its fix.
# timeout: 900
# shellcheck disable=SC2016,SC2034 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

lines() { grep -cE -- "$1" "$OUTPUT" || true; }
own_base() { mkdir -p ~/.config/pinfold && echo "$1" >~/.config/pinfold/base.yaml; }

# staged SCRIPT: run the doctor in a mount namespace that the script has changed.
staged() { unshare -m sh -ec "$1; exec pinfold doctor"; }

trial 'it passes for a user and for root, leaves nothing, and only advises on git' '
	before=$(ls -A ~; ipcs -m)
	exits 0 as_dev pinfold doctor
	(($(lines "^ok    denied and recorded: ") == 17))
	printed "^ok    allowed: working in the workspace$"
	printed "^      fix: git config --global safe.bareRepository explicit$"
	[[ $(ls -A ~; ipcs -m) == "$before" ]]
	as_dev pinfold log --json | jq -se "all(.op != \"alert\") and .[-1].op == \"end\""
	git config --global safe.bareRepository explicit
	exits 0 pinfold doctor
	(($(lines "^(warn|FAIL)") == 0))'

trial 'it finds what a looser mode or a grant leaves open' '
	own_base "mode: essential"
	exits 1 as_dev pinfold doctor
	printed "^ok    denied and recorded: writing a protected file$"
	printed "^FAIL  not denied: sending by UDP$"
	printed "^      fix: remove .mode: essential. from ~/.config/pinfold/base.yaml"
	own_base "files: {read: [\"~\"]}"
	exits 1 as_dev pinfold doctor
	printed "^FAIL  not denied: reading a file in the home$"
	(($(lines ^FAIL) == 1))
	own_base "files: {raed: []}"
	exits 1 as_dev pinfold doctor
	printed "^FAIL  no label could be tried: .*base.yaml:1:.*raed"'

trial 'it names a label around it, a missing cgroup v2, another version and a stopped daemon' '
	exits 1 as_dev pinfold run -- pinfold doctor
	printed "^FAIL  nothing inside a label can"
	exits 1 staged "umount -l /sys/fs/cgroup"
	printed "^FAIL  cgroup v2 is missing: sudo mount"
	exits 0 staged "mount -t tmpfs none /sys/module/pinfold; echo 0.0.1 >/sys/module/pinfold/version"
	printed "^warn  the loaded module is version 0.0.1, and pinfold is [0-9]"
	systemctl stop pinfoldd
	exits 1 as_dev pinfold doctor
	printed "^FAIL  the loader isn.t running: sudo systemctl start pinfoldd$"'

mkdir -p /var/log/pinfold/1000
mount -t tmpfs -o size=4k small /var/log/pinfold/1000
trial 'it fails if denials do not reach the log' '
	not cp /dev/zero /var/log/pinfold/1000/filler
	exits 1 as_dev pinfold doctor
	pinfold status --json | jq -r ".[].label" | xargs -n1 pinfold kill
	rm /var/log/pinfold/1000/filler
	printed "^FAIL  can.t write .*No space left"
	printed "^FAIL  denied, but not recorded: "'
umount -l /var/log/pinfold/1000

# This guest has no Secure Boot and no live patch, so those are the files by which the kernel shows them.
OBSTACLES='
	mount -t tmpfs none /boot
	printf "%s\n" "#" CONFIG_SECURITY=y CONFIG_LTO=y CONFIG_IPV6=m CONFIG_PREEMPT_RT=y >/boot/config-$(uname -r)
	mount -t tmpfs none /lib/modules
	echo quiet module_blacklist=floppy,pinfold >/boot/cmdline
	mount --bind /boot/cmdline /proc/cmdline
	mount -t tmpfs none /sys/kernel
	cd /sys/kernel
	mkdir -p security livepatch/fix1/vmlinux/security_file_open,1 livepatch/fix2/vmlinux/vfs_read,1 \
		livepatch/fix3/vmlinux/cgroup_attach_task,1
	echo "none [integrity] confidentiality" >security/lockdown'

await grep -qx 0 /sys/module/pinfold/refcnt
systemctl stop pinfoldd
rmmod pinfold
check 'it says what keeps the module from loading' '
	exits 1 as_dev pinfold doctor
	(($(lines ^FAIL) == 1))
	printed "^      fix: sudo modprobe pinfold"
	echo 0 >/proc/sys/kernel/ftrace_enabled
	exits 1 staged "$OBSTACLES"
	printed "^      fix: sudo sysctl kernel.ftrace_enabled=1$"
	printed "^FAIL  the kernel lacks CONFIG_IPV6=y$"
	printed "^FAIL  the kernel has CONFIG_PREEMPT_RT=y$"
	printed "^FAIL  the kernel has CONFIG_LTO=y$"
	not printed CONFIG_SECURITY=
	printed "^FAIL  the module isn.t built for Linux $(uname -r | tr + .)$"
	printed "^FAIL  the boot parameter module_blacklist=floppy,pinfold switches"
	printed "^      fix: .*sudo mokutil --import /var/lib/dkms/mok.pub,"
	printed "^FAIL  the live patch fix1 holds security_file_open,"
	printed "^FAIL  the live patch fix3 holds cgroup_attach_task,"
	not printed fix2
	exits 1 staged "$OBSTACLES; mount -t tmpfs none /var/lib; install -D /dev/null /var/lib/shim-signed/mok/MOK.der"
	printed "mokutil --import /var/lib/shim-signed/mok/MOK.der,"'
echo 1 >/proc/sys/kernel/ftrace_enabled
modprobe pinfold
systemctl start pinfoldd

finish
