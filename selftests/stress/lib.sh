# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the stress scripts add to the helpers of the end-to-end tests.
. "$(dirname "$0")/../e2e/lib.sh"
. "$(dirname "$0")/../e2e/daemon.sh"

# $1, cut down to the percentage in $PINFOLD_SCALE.
scaled() { awk -v full="$1" 'BEGIN {
	count = int(full * (ENVIRON["PINFOLD_SCALE"] ? ENVIRON["PINFOLD_SCALE"] : 100) / 100)
	print count ? count : 1
}'; }

# Cases keep what they print to themselves. This adds a line to the test's own output.
exec 9>&1
figure() { echo "# $*" >&9; }

# A run in which one write is allowed and one is denied.
probe() { as_dev pinfold run -- sh -c 'echo x >saved && ! echo planted >>~/.zshrc' 2>/dev/null; }

nothing_is_left() {
	[[ $(pinfold status --json) == '[]' && -z $(ls /run/pinfold/labels) ]] &&
		[[ $(</sys/module/pinfold/refcnt) == 0 ]]
}

# KiB that the kernel can't give back.
kernel_memory() {
	echo 3 >/proc/sys/vm/drop_caches
	awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
}
