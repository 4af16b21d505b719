#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# `pinfold diff`, and the part of `pinfold report` that comes from the kept versions.
# timeout: 900
# shellcheck disable=SC2016 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
become_dev

job() { pinfold run --name job "${@:2}" -- bash -ec "$1"; }

# All that a patch can hold of the current folder.
snapshot() {
	find . -name .git -prune -o -type l -printf '%p -> %l\n' -o -type f \
		\( -perm -u+x -printf '%p runs\n' -o -true \) -exec md5sum {} + | sort
}

# The patch in $OUTPUT takes the folder back to ~/before, and forward again.
round_trip() {
	snapshot >~/after
	not cmp -s ~/before ~/after
	git apply -R "$OUTPUT"
	snapshot | diff ~/before -
	git apply "$OUTPUT"
	snapshot | diff ~/after -
}

on_terminal() { TERM=xterm exits 0 script -qec "$1" /dev/null; }

every_kind() {
	mkdir folder moved
	for name in edited gone chmod private to-link to-folder folder/a moved/a moved/b app.key; do
		echo "$name" >$name
	done
	printf 'no newline' >unended
	printf '\0\1\2' | tee binary >gone.bin
	chmod +x gone
	ln -s edited link
	ln -s gone to-file
	: >empty
	echo app.key >.gitignore
	# Neither the repository nor the user may shape the patch.
	echo 'edited diff=planted' >.gitattributes
	git config diff.planted.textconv "touch $HOME/planted; cat"
	git config --global diff.noprefix true
}

# shellcheck disable=SC2034 # a case uses it
change_every_kind='
	printf "\033[2J\ttab\n-- x\n" >>edited; echo KEY=new >app.key; printf " yet" >>unended
	printf "\3" >>binary; printf "\0new" >new.bin; : >new-empty
	rm -r gone gone.bin empty folder to-file to-folder; chmod +x chmod; chmod 600 private
	ln -sf gone link; ln -sf edited to-link; echo file | tee to-file >folder
	mkdir to-folder hollow .GIT; echo b >to-folder/b; echo c >.GIT/c; mv moved there; mkfifo pipe
	for name in "a b" "-\"\\" "$(printf "new\nline\t\377\033")" é; do echo "$name" >"./$name"; done'

check 'prints a patch that git applies both ways, and names what a patch cannot hold' '
	every_kind
	snapshot >~/before
	job "$change_every_kind"
	exits 0 pinfold diff
	printed "^rename to there/a"
	printed "^#   changed private: mode 6[46]4 to 600"
	printed "^#   new hollow: empty folder"
	printed "^#   new pipe: named pipe"
	printed "^#   new .GIT/c: git refuses its name"
	rm -r .GIT
	round_trip
	not test -e ~/planted
	not compgen -G "/tmp/pinfold-$UID+diff.*"

	exits 0 pinfold diff job --stat -- edited app.key
	printed "^ edited +\| 2 \+\+$"
	printed "2 files changed"
	exits 1 pinfold diff -- src
	printed "^pinfold: job didn.t change .*/src$"
	exits 1 pinfold diff other
	printed "^pinfold: there is no label"
	exits 2 pinfold diff --since never

	exits 0 pinfold report --html -
	printed "\"name\":\"to-link\",\"text\":\"deleted file mode[^\"]*-to-link[^\"]*\+edited"
	not printed "\+KEY=new"

	mkdir bin
	printf "#!/bin/sh\ntouch ~/planted" >bin/sed
	chmod +x bin/sed
	PAGER="sed s/^/paged:/" on_terminal "PATH=$PWD/bin:$PATH pinfold diff"
	printed "^paged:.\[32m\+.x1b\[2J	tab"
	printed "Binary files a/binary and b/binary differ"
	not grep -aF "$(printf "\033[2J")" "$OUTPUT"
	not test -e ~/planted
	NO_COLOR=1 PAGER=missing on_terminal "pinfold diff -- app.key"
	printed "^\+KEY=new"'

check 'in a subfolder of a SHA-256 repository, with a path outside, while the run is alive' '
	rm -rf .git && git init -q --object-format=sha256
	mkdir ~/notes && echo old >~/notes/n
	cd src
	snapshot >~/before
	job "echo more >>main.c; printf \"\\0\" >new.bin; echo new >~/notes/n
		touch $SCRATCH/ready; until test -e ~/notes/stop; do sleep 0.3; done" --write ~/notes &
	await test -e "$SCRATCH/ready"
	exits 0 pinfold diff
	printed "^\+more"
	printed "^# \+new"
	touch ~/notes/stop
	wait $!
	round_trip
	pinfold diff -- ~/notes | git -C / apply -R
	grep -x old ~/notes/n
	echo mine >>main.c
	exits 0 pinfold diff
	grep -A1 "^# Changed outside the label" "$OUTPUT" | grep -x "#   src/main.c"'

check 'sums up a git folder, even one that is gone' '
	git switch -qc spike && git commit -q --allow-empty -m Spike && git switch -q main
	git tag v1 && git branch same && git pack-refs --all
	snapshot >~/before
	job "echo x >x; git add x; git commit -qm \"Add x\"; git branch -qD spike; git tag v2
		git switch -qc next; git pack-refs --all"
	exits 0 pinfold diff
	printed "^#   moved HEAD from branch main to branch next"
	printed "^#   moved branch main from $(git rev-parse --short=10 v1) to $(git rev-parse --short=10 v2)"
	printed "^#   deleted branch spike"
	printed "^#   made tag v2"
	printed "^#   new commit [0-9a-f]{10} Add x"
	printed "^#   dropped commit [0-9a-f]{10} Spike"
	not printed "same|v1|First commit|a/.git"
	round_trip
	snapshot >~/before
	job "rm -rf ./* .git || true"
	exits 0 pinfold diff
	printed "^#   deleted branch same"
	printed "^#   deleted [0-9]+ loose objects"
	round_trip
	exits 0 pinfold report
	printed "^  deleted +x$"
	printed "^  lost +history in .git"
	printed "^  To bring it back: pinfold undo job$"
	pinfold undo --yes
	exits 0 pinfold report
	printed "^  undone +x$"
	not printed "Lost work"'

finish
