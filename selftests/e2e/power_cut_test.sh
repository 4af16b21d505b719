#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 600
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
#
# Undo and held files after a power cut. The home, with the workspace and the store, is on a loop device. A reflink
# of its image is what the disk held at one instant, without anything that was still in memory.
. "$(dirname "$0")/lib.sh"

SYNCED_WITHIN=3 # seconds

# Each way in which a folder's files can change. It runs in the label.
change() {
	echo new >"$1/truncated"
	echo more >>"$1/appended"
	echo over 3<>"$1/overwritten" >&3
	echo new | tee "$1/created" >"$1/draft"
	mv "$1/draft" "$1/replaced"
	mv "$1/moved" "$1/elsewhere"
	rm -r "$1/removed" "$1/folder"
}

# Every file differs from the others, and takes several blocks.
fill() {
	local folder name

	for folder; do
		mkdir -p "$folder/folder"
		for name in truncated appended overwritten replaced moved removed folder/file; do
			printf "$folder/$name %s\n" {1..500} >"$folder/$name"
		done
	done
}

list() { find "$1" -type f -exec md5sum {} + -o -printf '%y %p\n' | sort; }

start_disk() {
	IMAGES=$SCRATCH/images
	cd /
	trap 'cd /; kill -CONT ${supervisor-} 2>/dev/null || true; wait; umount -q ~ "$IMAGES"' EXIT
	mkdir "$IMAGES"
	truncate -s 2G "$SCRATCH/images.xfs"
	mkfs.xfs -q "$SCRATCH/images.xfs"
	mount -o loop "$SCRATCH/images.xfs" "$IMAGES"
	truncate -s 300M "$IMAGES/live"
	"mkfs.$1" -q "$IMAGES/live" >/dev/null
	mount -o loop "$IMAGES/live" ~
	cp -a "$arena/template/." ~
	cd ~/project
	fill ended early late/{1..4}
	chown -R dev: .
	sync -f .
}

cut_power() { cp --reflink=always "$IMAGES/live" "$IMAGES/$1"; }

restart_from() {
	cd /
	await umount ~
	mount -o loop "$IMAGES/$1" ~
	cd ~/project
}

# Sets $supervisor, and stops it while the label is changing the later folders of late/.
run_until_late() {
	as_dev mkfifo "$SCRATCH/late"
	as_dev pinfold run -- bash -ec "$(declare -f change)
		change early; sleep $SYNCED_WITHIN
		change late/1; change late/2; echo \$PPID >$SCRATCH/late; change late/3; change late/4" &
	read -rt $PATIENCE supervisor <>"$SCRATCH/late"
	[[ $(<"/proc/$supervisor/comm") == pinfold ]]
	kill -STOP "$supervisor"
}

# Undo restores early/. In late/, it may leave a path as it found it, and must then not claim more.
undo_after_cut() {
	local status=0

	restart_from "$1"
	list late >"$SCRATCH/found"
	as_dev pinfold undo --yes >"$OUTPUT" 2>&1 || status=$?
	if grep -q "^Can't be restored" "$OUTPUT"; then ((status == 1)); else ((status == 0)); fi
	list early | diff "$SCRATCH/early" -

	list late >"$SCRATCH/undone"
	sort -u "$SCRATCH"/{later,found} | comm -13 - "$SCRATCH/undone" | not grep .
	comm -12 "$SCRATCH"/{later,found} | comm -23 - "$SCRATCH/undone" | not grep .
	comm -23 "$SCRATCH"/{later,undone} | awk '{ print $2 }' >"$SCRATCH/missed"
	sed -nE 's/^  (restore|bring back) +([^ ]*[^ /]).*/\2/p' "$OUTPUT" |
		not grep -xFf "$SCRATCH/missed"
	echo "# $1: $(wc -l <"$SCRATCH/missed") late paths aren't back," \
		"$(grep -c '^  late/' "$OUTPUT") are named" >&3
}

survives() {
	start_disk "$1"
	list ended >"$SCRATCH/ended"
	list early >"$SCRATCH/early"
	list late >"$SCRATCH/later"

	job 'pinfold run --name ended --' "set -e; $(declare -f change); change ended"
	((status == 0))
	cut_power ended

	# The worst orders in which the kernel might write things out: the label's changes before
	# anything of the store, and then the journal before the copies that it names.
	run_until_late
	sync late/{1,2}/{.,truncated,appended,overwritten,replaced}
	cut_power changes-first
	sync ~/.local/state/pinfold/versions/*/journal
	cut_power journal-first
	kill -CONT "$supervisor"
	wait $!

	undo_after_cut changes-first
	undo_after_cut journal-first
	restart_from ended
	exits 0 as_dev pinfold undo --yes ended
	list ended | diff "$SCRATCH/ended" -
}

# The label syncs its own files, and the power goes before the supervisor has looked at them.
holds_survive() {
	start_disk "$1"
	as_dev sh -c 'echo mine >.mcp.json; sync .mcp.json .'
	as_dev mkfifo "$SCRATCH"/{written,cut}
	as_dev pinfold run --hold . -- bash -ec "mkdir a; exec 3>.mcp.json 4>a/.envrc; mv a b
		echo planted >&3; echo planted >&4; sync -f .; echo >$SCRATCH/written; read <$SCRATCH/cut" &
	read -rt $PATIENCE <>"$SCRATCH/written"
	cut_power held
	echo >"$SCRATCH/cut"
	wait $!

	restart_from held
	planted .mcp.json
	as_dev pinfold review --recover
	not planted .mcp.json b/.envrc
	[[ $(<.mcp.json) == mine && $(as_dev pinfold review | grep -c '^+planted') == 2 ]]
}

exec 3>&1
check 'after a power cut, recovery puts back what was held' 'holds_survive ext4'
for type in ext4 xfs; do
	check "on $type, undo restores what was kept before a power cut, and no wrong version" \
		"survives $type"
done
finish
