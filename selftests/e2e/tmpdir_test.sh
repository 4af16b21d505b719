#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Whatever another user leaves in /tmp, each run has a short TMPDIR that no other run can reach.
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

USUAL=/tmp/pinfold-1000
as_other() { setpriv --reuid other --regid other --clear-groups "$@"; }
tmpdir() { as_dev pinfold run -- sh -c 'echo x >"$TMPDIR/file" && echo x >file && echo "$TMPDIR"'; }

for plant in 'mkdir' 'mkdir -m 777' 'touch' 'ln -s /nowhere' 'ln -s /usr'; do
	trial "runs start, all in one place, after another user's $plant" '
		rm -rf $USUAL $USUAL+*
		eval "as_other $plant $USUAL; as_other $plant $USUAL+000000"
		first=$(tmpdir)
		[[ $first == /tmp/pinfold-1000+??????/0 && $(tmpdir) == "$first" ]]
		[[ $(stat -c %U:%a "${first%/0}") == dev:700 ]]'
done

# keep LABEL: has it leave a secret in its TMPDIR, and prints the path.
keep() { tell "$1" "echo $SECRET >\$TMPDIR/kept; echo \$TMPDIR/kept" | tail -n 1; }

trial 'runs from before, during and after that are hidden from each other' '
	rm -rf $USUAL $USUAL+*
	hold before
	mv $USUAL "$SCRATCH/aside"
	as_other mkdir $USUAL
	hold during
	during=$(keep during)
	rmdir $USUAL
	hold after
	after=$(keep after)
	[[ $during == $USUAL+* && $after == $USUAL/* ]]
	as_dev grep -q $SECRET "$during"
	as_dev grep -q $SECRET "$after"
	not tell before "cat $during"
	not tell after "cat $during"
	not tell during "cat $after"
	not tell after "echo planted >${during%/*}/new"
	not tell after "mkdir $USUAL+000000"
	test ! -e "${during%/*}/new" -a ! -e $USUAL+000000
	for label in before during after; do
		grep -q "Permission denied" "$SCRATCH/$label.out"
		release $label
	done'

rm -rf $USUAL $USUAL+*
finish
