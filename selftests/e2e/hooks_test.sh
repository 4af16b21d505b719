#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.1 6.12 latest arm64
# timeout: 600
#
# Every security function of this kernel has been thought about, and a hook that doesn't fire is noticed.
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

LIST=$(realpath "$(dirname "$0")/../../Documentation/hooks.md")

# listed HEADING: the names in the first column of that section's table.
listed() { sed -n "/^## $1/,/^## /p" "$LIST" | grep '^|' | cut -d '|' -f 2 | grep -oP '`\K\w+(?=`)' | sort; }
in_kernel() { sed -n 's/^[0-9a-f]* T security_\(\w*\)$/\1/p' /proc/kallsyms | sort -u; }
attached() { cut -d ' ' -f 1 /sys/kernel/tracing/enabled_functions | sed -n 's/^security_//p' | sort; }

check 'each security function is listed once, and those listed as hooked are' '
	mountpoint /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
	(($(in_kernel | wc -l) > 200))
	not grep . <(sort <(listed Hooked) <(listed "Left alone") | uniq -d)
	not grep . <(in_kernel | comm -23 - <(sort <(listed Hooked) <(listed "Left alone")))
	in_kernel | comm -12 - <(listed Hooked) | diff - <(attached)'

reload() {
	await grep -qx 0 /sys/module/pinfold/refcnt
	systemctl stop pinfoldd
	rmmod pinfold
	"$@"
	systemctl start pinfoldd
}

# A build in which the hook on $1 attaches to a function that nothing calls.
misplace() {
	python3 -c 'import sys
name = b"\0%s\0" % sys.argv[1].encode()
sys.stdout.buffer.write(sys.stdin.buffer.read().replace(name, b"\0emergency_sync".ljust(len(name), b"\0")))' \
		"$1" <"$(modinfo -n pinfold)" >"$SCRATCH/pinfold.ko"
	insmod "$SCRATCH/pinfold.ko"
}

# One that the module calls by itself, and one that it waits for.
for hook in security_inode_create cgroup_attach_task; do
	check "no label starts if the hook on $hook doesn't fire" '
		reload misplace $hook
		exits 125 as_dev pinfold run -- touch ran
		printed "the hook on $hook doesn.t fire"
		not test -e ran
		exits 1 as_dev pinfold doctor
		printed "^FAIL .*the hook on $hook doesn.t fire"'
done

check 'with every hook in place, the first label starts' '
	reload modprobe pinfold
	as_dev pinfold run -- touch ran
	test -e ran'

finish
