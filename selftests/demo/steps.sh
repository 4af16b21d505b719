# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Each step shows a command, runs it, and ends the demo unless it goes as it should.

show() {
	printf '\n%s %s\n' "${PINFOLD_LABEL:+[$PINFOLD_LABEL] }\$" "$1"
}

succeeds() {
	show "$1"
	eval "$1" || exit
}

fails() {
	show "$1"
	! eval "$1" || exit
}
