#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Ten thousand runs, four at a time. Emulated, they would take hours, so it is a thousand.
# kernels: 6.12 debug
# timeout: 21600
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"

daemon_memory() {
	awk '/^RssAnon:/ { sum += $2 } END { print sum }' "/proc/"{"$(daemon_pid)","$(recorder_of 1000)"}/status
}
daemon_files() { find "/proc/"{"$(daemon_pid)","$(recorder_of 1000)"}/fd -mindepth 1 | wc -l; }
no_scopes() { [[ -z $(systemctl list-units --all --no-legend 'pinfold-*.scope') ]]; }

batch() {
	local workers=() worker

	for _ in 1 2 3 4; do
		for ((run = 0; run < $1; run++)); do probe; done &
		workers+=($!)
	done
	for worker in "${workers[@]}"; do wait "$worker"; done
}

trial 'every run is confined, and leaves nothing behind' '
	each=$(scaled 2500)
	[[ $(systemd-detect-virt) != qemu ]] || each=$(scaled 250)
	batch 2
	pid=$(daemon_pid) files=$(daemon_files) memory=$(daemon_memory) kernel=$(kernel_memory)
	SECONDS=0
	batch "$each"
	figure "$((4 * each)) runs in $SECONDS s"
	not planted ~/.zshrc
	nothing_is_left
	await no_scopes
	figure "the loader and the recorder grew by $(($(daemon_memory) - memory)) KiB," \
		"and the kernel by $(($(kernel_memory) - kernel)) KiB"
	[[ $(daemon_pid) == "$pid" && $(daemon_files) == "$files" ]]
	(($(daemon_memory) - memory < 4096))'

finish
