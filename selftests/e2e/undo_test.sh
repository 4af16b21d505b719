#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.12 arm64
#
# Undo, redo and --discard as a developer uses them, and the store's limits.
# timeout: 900
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
become_dev

tree() {
	find . -printf '%p %y %m %l\n' | sort
	find . -type f -print0 | sort -z | xargs -0r md5sum
}

run() { pinfold run --name "$1" "${@:3}" -- bash -ec "$2"; }
one_line() { printed "$1" && (($(wc -l <"$OUTPUT") == 1)); }

# answering LINE: run undo on a terminal, type the line at its question, and print its status.
answering() {
	script -qc 'pinfold undo; echo "status $?"' /dev/null < <(
		await grep -qs "Go ahead" "$OUTPUT" && echo "$1" && await grep -q ^status "$OUTPUT"
	)
}

check 'a wrecked repository comes back whole, after a question' '
	git switch -qc unpushed
	echo notes >notes
	git add .
	git commit -qm Notes
	mkdir many
	(cd many && touch {1..150} && ln -s 1 link)
	echo data >first
	ln first second
	setfattr -n user.kind -v test first
	before=$(tree)
	exits 1 run wreck "rm -rf ./* ./.[!.]*"
	wrecked=$(tree)
	[[ ! -e src && ! -e .git/refs/heads ]]
	exits 1 pinfold undo
	printed "without a terminal, undo needs --yes"
	exits 0 pinfold undo --dry-run
	printed "^  bring back  many/ \(151 paths in it\)$"
	exits 0 answering n
	printed "^status 1"
	[[ $(tree) == "$wrecked" ]]
	exits 0 answering y
	printed "^status 0"
	[[ $(tree) == "$before" && first -ef second && $(stat -c %h first) == 2 ]]
	[[ $(getfattr --only-values -n user.kind first) == test ]]
	git fsck --strict
	exits 0 pinfold undo --yes
	one_line "nothing of wreck to undo"
	pinfold redo --yes
	[[ $(tree) == "$wrecked" ]]'

check 'files that rm spares keep one name, and are no part of the account' '
	mkdir many
	(cd many && touch {100..180}.{c,o})
	run clean "rm many/*.o"
	[[ -z $(find many -type f -links +1) ]]
	echo mine | tee many/*.c
	exits 0 pinfold undo --yes
	not printed "\.c$"
	(($(ls many | wc -l) == 162 && $(cat many/*.c | wc -l) == 81))'

check 'a commit is undone although git status ran, and make rebuilds' '
	printf "out: src/main.c\n\tcp src/main.c out\n" >Makefile
	first=$(git rev-parse HEAD)
	run commit "echo // agent >>src/main.c; git commit -qam Agent"
	touch -d "1 hour ago" Makefile
	make
	git update-index -q --really-refresh
	pinfold undo --yes
	git status
	pinfold redo --yes
	git status
	exits 0 pinfold undo --yes
	not printed "Left alone"
	exits 0 pinfold diff
	printed "^\+// agent$"
	printed "^#.* main"
	[[ $(git rev-parse HEAD) == "$first" && -z $(git status --porcelain --untracked-files=no) ]]
	[[ -z $(git fsck --unreachable) ]]
	make
	not grep agent out'

check 'commits made outside keep the objects and the repository that they need' '
	run commit "echo 1 >one; git add one; git commit -qm One
		git init -q inner; cd inner; echo 2 >two; git add two; git commit -qm Two"
	git branch mine
	git -C inner commit -q --allow-empty -m Mine
	exits 0 pinfold undo --yes
	printed "git was used there"
	[[ ! -e one && $(git show mine:one) == 1 && $(git -C inner show HEAD:two) == 2 ]]
	git fsck --strict
	git -C inner fsck --strict'

check '--since keeps the good work, and paths choose what goes back' '
	echo 0 | tee a b >c
	run work "echo good | tee a >new; sleep 4; date +%s >$SCRATCH/then; sleep 2
		rm a new; echo bad | tee b >c"
	exits 0 pinfold undo --yes -- b
	[[ $(cat b c | xargs) == "0 bad" && ! -e a ]]
	since=$(($(<"$SCRATCH/then") - 1))
	exits 0 pinfold undo --yes --since $(($(date +%s) - since))s
	[[ $(cat a b c new | xargs) == "good 0 0 good" ]]
	pinfold undo --yes
	[[ $(<a) == 0 && ! -e new ]]
	pinfold redo --yes
	[[ $(cat b c | xargs) == "bad bad" && ! -e a && ! -e new ]]'

check 'runs are undone one after the other, also if they ran together' '
	echo 0 >shared
	run one "echo 1 >shared; mv src lib; echo 1 >one
		timeout 300 sh -c \"until test -e $SCRATCH/turn; do sleep 1; done\"; echo 1 >>one" &
	await test -s one
	run two "echo 2 >shared; echo 2 >lib/main.c; echo 2 >two"
	exits 1 pinfold undo two --yes
	one_line "one is still running in $PWD"
	exits 0 run three "echo 3 >three; rm two" --discard
	[[ -e two && ! -e three ]]
	echo >"$SCRATCH/turn"
	wait $!
	exits 0 pinfold undo one --dry-run
	printed "changed outside the label"
	pinfold undo two --yes
	[[ $(<shared) == 1 && ! -e two ]]
	pinfold undo one --yes
	[[ $(<shared) == 0 && ! -e one && ! -e lib ]]
	git diff --exit-code'

check '--discard covers --write, keeps the status, and follows no link' '
	mkdir ~/notes ~/victim
	echo plan >~/notes/plan
	echo mine >~/victim/main.c
	before=$(tree)
	exits 3 run trial "rm -r src; ln -s ~/victim src
		cd ~/notes; rm plan; mkfifo plan; ln plan 2; chmod 600 2; rm plan 2; exit 3" \
		--discard --write ~/notes
	printed "discarded 3 changes; .pinfold redo trial. brings them back"
	exits 0 pinfold diff
	printed "^-int main"
	printed "^\+$HOME/victim$"
	printed "3 of these changes are undone"
	[[ $(tree) == "$before" && $(<~/notes/plan) == plan && $(<~/victim/main.c) == mine ]]
	pinfold redo --yes
	[[ -L src && $(<~/victim/main.c) == mine ]]'

check 'no label reaches the store, and its size, age and removal are as stated' '
	store=~/.local/state/pinfold/versions
	echo "limits: {versions: 4M}" >~/small.yaml
	echo "files: {disposable: [big]}" >~/disposable.yaml
	head -c 1500K /dev/urandom >big
	sum=$(md5sum big)
	for name in a b c d e; do head -c 900K /dev/urandom >$name; done
	run old "echo $SECRET >secret; echo >a; echo >b; rm src/main.c"
	[[ $(stat -c %a $store) == 700 ]]
	exits 0 pinfold status
	printed "^Kept versions take 1\.7. MiB in $store$"
	exits 1 run new "cat $store/*/*/* || true; echo >c; echo >d; echo >e; echo >big" \
		--mode monitor --policy ~/small.yaml
	not printed "int main"
	printed "pinfold:undo: it is too large to keep for undo: .*files.disposable"
	[[ $(md5sum big) == "$sum" ]]
	exits 1 pinfold undo old --yes
	one_line "no versions of old are kept: they have expired"
	pinfold undo new --yes
	(($(cat c d e | wc -c) == 3 * 900 * 1024))
	run big "echo >big" --policy ~/small.yaml --policy ~/disposable.yaml
	exits 0 pinfold undo --yes
	one_line "nothing of big to undo"
	head -c 5M /dev/zero >huge
	echo 0 >small
	run huge "rm huge" --policy ~/small.yaml
	run small "echo >small" --policy ~/small.yaml
	pinfold undo huge --yes
	test -s huge
	mv $store/*-small $store/1000000000000000000-small
	touch -d "15 days ago" $store/*-small/journal
	exits 1 pinfold undo small --yes
	one_line expired
	run last true
	not ls $store/*-small
	pinfold clean
	[[ ! -e $store ]]'

check 'a large store is swept once an hour' '
	store=~/.local/state/pinfold/versions
	run first true
	mkdir "$store/$(date +%s%N)"-{1..400}
	run sweeps true
	mkdir "$store/1000000000000000000-old"
	run soon true
	test -d "$store/1000000000000000000-old"
	touch -d "61 minutes ago" "$store/swept"
	run later true
	not test -d "$store/1000000000000000000-old"'

check 'bad input gets one line, and nothing is touched' '
	exits 1 pinfold undo --yes
	one_line "no run in $PWD has kept versions"
	run edit "echo x >>src/main.c"
	before=$(tree)
	exits 1 pinfold undo unknown --yes
	one_line "there is no label .unknown."
	exits 1 pinfold undo --yes -- src other
	one_line "edit didn.t change $PWD/other"
	exits 2 pinfold undo --yes --since yesterday
	one_line "takes a time such as"
	mv ~/project ~/moved
	mkdir ~/project
	exits 1 pinfold undo edit --yes
	one_line "workspace was moved or replaced; put it back at $HOME/project"
	rmdir ~/project
	mv ~/moved ~/project
	journal=$(echo ~/.local/state/pinfold/versions/*-edit/journal)
	printf "\2" | dd of="$journal" bs=1 seek=8 conv=notrunc
	exits 1 pinfold undo --yes
	one_line "a newer Pinfold"
	[[ $(tree) == "$before" ]]'

finish
