#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module is reloaded under a running daemon, while other processes pass through its hooks.
# kernels: 6.12 debug
# timeout: 3600
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"

trial 'it comes and goes cleanly, and confines each time' '
	reloads=$(scaled 200) pid=$(daemon_pid) kernel=$(kernel_memory)
	outside nice bash -c "while :; do : >busy; mv busy moved; : <>/dev/tcp/127.0.0.1/$PORT; done"
	SECONDS=0
	for ((reload = 0; reload < reloads; reload++)); do
		rmmod pinfold
		modprobe pinfold
		((reload % 10)) || probe
	done
	figure "$reloads reloads in $SECONDS s; the kernel grew by $(($(kernel_memory) - kernel)) KiB"
	probe
	not planted ~/.zshrc
	nothing_is_left
	[[ $(daemon_pid) == "$pid" ]]'

finish
