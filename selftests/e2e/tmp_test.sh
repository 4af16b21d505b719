#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What other programs keep private in the temporary folders is closed.
# shellcheck disable=SC2016 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
become_dev

export PRIVATE=private-$$
trap_private='trap "rm -rf {/tmp,/var/tmp,/dev/shm}/$PRIVATE*" EXIT'
hide="$trap_private"'
	for place in /tmp /var/tmp /dev/shm; do
		mkdir -m 700 $place/$PRIVATE; echo "$SECRET" >$place/$PRIVATE/notes
		install -m 600 $place/$PRIVATE/notes $place/$PRIVATE.file
	done'

blocks 'reads a private file or folder' "$hide" \
	"cat {/tmp,/var/tmp,/dev/shm}/$PRIVATE{/notes,.file}" leaked
check 'advises no grant, and why agrees' "$hide"'
	exits 1 pinfold run -- cat /tmp/$PRIVATE/notes
	printed base:outside; not grep "to allow" "$OUTPUT"
	exits 1 pinfold why read /tmp/$PRIVATE/notes; printed base:outside
	exits 0 pinfold why write "$SCRATCH/new"; printed base:scratch'
works 'uses the private files that it makes' "$trap_private" \
	"for place in /tmp /var/tmp /dev/shm; do
		folder=\$(mktemp -d \$place/$PRIVATE.XXXX) && file=\$(mktemp \$folder.XXXX) &&
		echo a >\$file && cp \$file \$folder && rm -r \$file \$folder || exit
	 done; python3 -c 'import multiprocessing; multiprocessing.Lock()'" no_denial
FLAGS="--read /var/tmp/$PRIVATE/notes" works 'has its workspace and a grant in private folders' \
	"$hide"'; mkdir /tmp/$PRIVATE/work; cd /tmp/$PRIVATE/work' \
	"cp /var/tmp/$PRIVATE/notes copy && ! cat ../notes" 'grep "$SECRET" copy; not leaked'
check 'a live grant opens a private file' "$hide"'
	pinfold run --name "tmp-$PORT" -- sh -c \
		"touch ready; until test -e go; do sleep 0.5; done; cat /tmp/$PRIVATE.file" \
		>"$OUTPUT" 2>&1 &
	await test -e ready
	pinfold allow "tmp-$PORT" --read /tmp/$PRIVATE.file; touch go
	wait $!; leaked'
finish
