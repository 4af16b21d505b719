#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.12 6.1 latest arm64
#
# Many new files in a row, which the supervisor learns of only afterwards.
# timeout: 900
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"

tree() {
	find . -printf '%p %y %m %l\n' | sort
	find . -type f -print0 | sort -z | xargs -0r md5sum
}

pack() {
	mkdir -p "$SCRATCH"/files/lib/{a,b}/deep
	(cd "$SCRATCH/files" && echo text | tee lib/{a,b,a/deep,b/deep}/{1..60} >/dev/null &&
		chmod 755 lib/a/7 && ln -s 1 lib/b/link && tar -cf ../files.tar lib)
}

# A burst leaves no record of setting its files' times.
had_burst() { (($(as_dev pinfold log "$1" --json | grep -c '"op":"setattr"') < 240)); }

unpack_and_undo() {
	local before unpacked name=unpack-$RANDOM

	pack
	before=$(tree)
	as_dev pinfold run --name "$name" -- tar -xf "$SCRATCH/files.tar"
	had_burst "$name"
	(($(as_dev pinfold log "$name" --json | grep -c '"op":"create"') == 240))
	unpacked=$(tree)
	as_dev pinfold undo --yes
	[[ $(tree) == "$before" ]]
	as_dev pinfold redo --yes
	[[ $(tree) == "$unpacked" ]]

	echo mine | as_dev tee lib/b/deep/60 lib/b/deep/own
	exits 0 as_dev pinfold undo --yes
	[[ $(find lib -type f | sort | xargs) == "lib/b/deep/60 lib/b/deep/own" ]]
}

check 'what was unpacked is undone, but for your own edits' unpack_and_undo
for kind in xfs btrfs; do
	check "the same on $kind" '
		truncate -s 300M "$arena/$kind"
		"mkfs.$kind" -q "$arena/$kind" >/dev/null
		mkdir ~/disk
		mount -o loop "$arena/$kind" ~/disk
		trap "umount -l ~/disk" EXIT
		chown dev: ~/disk
		cd ~/disk
		unpack_and_undo'
done

cat >/tmp/burst-maker.py <<'PYTHON'
"""Makes files, and ends with a line once the kernel lets one through with no wait."""
import os
import sys
import time


def waits():
    with open("/proc/self/status") as status:
        return [line for line in status if line.startswith("voluntary")]


os.mkdir("new")
os.chdir("new")
os.mkdir("again")
os.rmdir("again")
for number in range(100000):
    before = waits()
    os.mkdir(f"folder{number}")
    if waits() == before:
        break
print(flush=True)
sys.stdin.readline()
for name in "again", f"folder{number}/inner", "late", b"odd\xff":
    with open(name, "w") as file:
        file.write("planted")
print("made", flush=True)
time.sleep(600)
PYTHON
chmod 644 /tmp/burst-maker.py

# Has the label make its last files while its supervisor is stopped, and leaves that so. A burst
# may lapse first on a busy machine, and the label then waits.
leave_unnoted() {
	local line=''

	before=$(tree)
	coproc MAKER { exec setpriv --reuid dev --regid dev --init-groups \
		pinfold run --name "$1" -- python3 /tmp/burst-maker.py; }
	supervisor=$MAKER_PID
	read -ru "${MAKER[0]}"
	kill -STOP "$supervisor"
	echo >&"${MAKER[1]}"
	echo mine >new/meanwhile
	chown dev: new/meanwhile
	read -rt 5 -u "${MAKER[0]}" line || true
	[[ $line == made ]]
}

has_ended() { not grep -q "$1" <<<"$(as_dev pinfold status)"; }

damage_log() { sed -i '/new.late/s/.*/torn/' "$2"; }

replace_log() {
	as_dev pinfold run --name "$1" -- true &&
		rm -r "$(find ~/.local/state/pinfold/versions -name "*-$1" | sort | tail -n 1)"
}

# Once the command $1 has spoilt the log of the label $2, times must tell whose a file is.
is_found_after() {
	local log journal

	log=/var/log/pinfold/$(id -u dev)/$2.jsonl
	journal=$(find ~/.local/state/pinfold/versions -path "*-$2/journal")
	cp -p "$log" "$journal" "$SCRATCH" && "$1" "$2" "$log" &&
		grep -q new/late <<<"$(as_dev pinfold undo --dry-run)" &&
		cp -p "$SCRATCH/$2.jsonl" "$log" && cp -p "$SCRATCH/journal" "$journal"
}

kill_and_undo() {
	local name=killed-$RANDOM reached=0

	leave_unnoted "$name" || reached=1
	kill -KILL "$supervisor"
	wait "$supervisor" || true
	as_dev pinfold kill "$name" || true
	await has_ended "$name"
	sleep 3
	echo mine | as_dev tee new/mine
	if ((reached == 0)); then
		is_found_after damage_log "$name" || exit 1
		is_found_after replace_log "$name" || exit 1
	fi
	as_dev pinfold undo --yes
	rm new/mine new/meanwhile && rmdir new || exit 1
	[[ $(tree) == "$before" ]] || exit 1
	return $reached
}

check 'the last files of a run are discarded, and flagged' '
	pack
	before=$(tree)
	job="tar -xf $SCRATCH/files.tar && : >lib/b/package.json"
	as_dev pinfold run --discard -- sh -c "$job"
	[[ $(tree) == "$before" ]]
	exits 0 as_dev pinfold run -- sh -c "$job"
	printed lib/b/package.json'

check 'files that a killed supervisor never heard of are undone too, and yours stay' '
	PATIENCE=400 await kill_and_undo'

check 'a repository that you put in a new folder still has its hooks protected' '
	plant="touch new/{1..100} && echo planted >new/inner/scripts/pre-commit"
	as_dev git init -q ~/inner
	as_dev git -C ~/inner config core.hooksPath scripts
	as_dev mkdir ~/inner/scripts
	add_repository() { await test -d new && mv ~/inner new && echo; }
	as_dev bash -c "mkdir new; read; $plant" < <(add_repository)
	planted new/inner/scripts/pre-commit
	rm new/inner/scripts/pre-commit
	mv new/inner ~
	rm -r new
	as_dev pinfold run -- bash -c "mkdir new; read; $plant" < <(add_repository) || true
	[[ -e new/100 ]]
	not planted new/inner/scripts/pre-commit'

rm /tmp/burst-maker.py
finish
