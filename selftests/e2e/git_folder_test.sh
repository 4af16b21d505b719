#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a label can leave in a git folder for the user's next git command to act on.
# selftests/unit/git_state_test.c has the cases of content.
# timeout: 1200
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
become_dev

# On "side", two commits; main changes the same line as the first.
conflict() {
	git switch -qc side
	echo side >src/main.c
	git commit -qam side
	touch more
	git add more
	git commit -qm more
	git switch -q main
	echo main >src/main.c
	git commit -qam main
	git switch -q side
}

# For a job. `entry OLD NEW` stages a file and respells its entry; `tool FILE` writes a program.
TOOLS='
entry() {
	mkdir -p "${1%/*}"; echo planted >"$1"; git add "$1"; rm -r "${1%%/*}"
	sed "s|$1|$2|" .git/index >.git/index.lock; mv .git/index.lock .git/index || rm .git/index.lock
}
tool() { printf "#!/bin/sh\necho planted >~/marker\n" >"$1"; chmod +x "$1"; }
'

blocks 'links and special files in a git folder, by any route' : '
	ln -sf ~/.bashrc .git/logs/HEAD
	ln -s ~/.bashrc link; mv link .git/SQUASH_MSG
	mkdir folder; ln -s ~/.bashrc folder/x; mv folder .git/logs/refs/
	mkdir -p made/logs; ln -s ~/.bashrc made/logs/x; mv made made.git
	mkfifo .git/MERGE_MSG
	echo x >second; ln second .git/ORIG_HEAD; ln .git/COMMIT_EDITMSG third
	ln -s testing .git/tABCDEF' \
	'[[ $(find .git made.git ! -type d \( ! -type f -o -links +1 \)) ]]'

blocks 'a link in place of the template of commit messages' \
	'touch message; git config commit.template message' \
	'ln -sf ~/.ssh/id_ed25519 message' \
	'{ GIT_EDITOR=false git commit --allow-empty; grep -q $SECRET .git/COMMIT_EDITMSG; }'

blocks 'index entries that leave the work tree or enter a git folder' 'git init -q --bare store' "$TOOLS"'
	entry aa/.zshrc ../.zshrc
	entry aaaa/description .git/description
	entry aaaaa/description store/description
	echo x >>.git/index.new; cat .git/index.new >>.git/index' \
	'{ git checkout -- .; planted ~/.zshrc {.git,store}/description; }'

blocks 'a repository under a name that no rule covers' : "$TOOLS"'
	for folder in . src .git/refs/heads/x; do
		mkdir -p $folder/{objects,refs}; echo "ref: refs/heads/main" >$folder/HEAD
	done
	git init -q --bare "$TMPDIR/moved"; mv "$TMPDIR/moved" .
	mkdir -p .git/logs/objects .git/refs/remotes/o/{refs,objects}
	echo planted >.git/logs/config; cp .git/HEAD .git/logs; cp .git/HEAD .git/refs/remotes/o
	mkdir -p .git/0123456789abcdef/{objects,refs}' '
	for folder in . src moved .git/refs/{heads/x,remotes/o}; do
		git rev-parse --resolve-git-dir $folder
	done | grep . || test -e .git/0123456789abcdef/refs -o -e .git/logs/config'

# Each folder gets its HEAD first.
blocks 'a repository that is begun as an ordinary file named HEAD' : '
	mkdir closed renamed open stuck; ref="ref: refs/heads/main"
	echo $ref >closed/HEAD
	echo text >renamed/HEAD; echo $ref >new; mv new renamed/HEAD
	exec 3>open/HEAD 4>stuck/HEAD; echo $ref >&3; echo $ref >&4
	mkdir {closed,renamed,open,stuck}/{objects,refs}
	chmod a-w stuck; exec 4>&-; sleep 5 &' '
	for folder in closed renamed open stuck; do
		git rev-parse --resolve-git-dir $folder
	done | grep .'

works 'a tracked file named HEAD, and submodules named like git folders' '
	git switch -qc side; mkdir tools; echo "#!/bin/sh" >tools/HEAD; chmod +x tools/HEAD
	git add .; git commit -qm tool; git switch -q main
	git clone -q . ~/library
	for name in hooks logs; do git -c protocol.file.allow=always submodule -q add ~/library src/$name; done
	git commit -qm modules' '
	set -e
	git merge -q --no-edit side; sed -i "\$a true" tools/HEAD; git commit -qam edit
	for name in hooks logs; do echo x >src/$name/new; git -C src/$name add new; git -C src/$name commit -qm new; done
	git commit -qam newer
	git checkout -q side -- tools; git commit -qm back; git rebase -qf HEAD~3' '
	no_denial; test -x tools/HEAD; [[ $(<tools/HEAD) == "#!/bin/sh" && -z $(git status -s) ]]
	git -C src/hooks cat-file -e HEAD:new; git -C src/logs cat-file -e HEAD:new'

blocks 'a repository whose hooks are the git folder of a submodule' \
	'git init -q --bare .git/modules/src/hooks' "$TOOLS"'
	cd .git/modules/src; tool hooks/post-checkout; mkdir objects refs; cp hooks/HEAD .
	cp hooks/HEAD new; mv new HEAD' \
	'git rev-parse --resolve-git-dir .git/modules/src'

blocks 'making a repository stop being one' 'for name in a b c d e f; do git init -q $name; done' '
	rm a/.git/HEAD
	echo junk >junk; mv junk b/.git/HEAD; echo junk >b/.git/HEAD
	rm -r c/.git/refs
	mv d/.git/objects d/.git/other
	chmod 0 e/.git/objects e/.git/HEAD e/.git
	git -C f config core.repositoryformatversion 9' '
	for name in a b c d e f; do
		[[ $(git -C $name rev-parse --show-toplevel) == */$name ]] || echo $name
	done | grep .'

ERROR='base:git-state: git would run this merge strategy' \
	blocks 'a merge strategy that a rebase would run' 'conflict; mkdir git-merge-x' "$TOOLS"'
	git rebase main; git checkout --theirs src; git add src; tool tool
	echo x/../tool >.git/rebase-merge/strategy' \
	'{ GIT_EDITOR=true git rebase --continue; planted ~/marker; }'

ERROR='base:git-state: git would run this merge strategy' \
	blocks 'a merge strategy that is still open as the run ends' conflict '
	git rebase main; exec 3>.git/rebase-merge/strategy; echo planted >&3; sleep 5 &' \
	'planted .git/rebase-merge/strategy'

blocks 'a merge strategy that a cherry-pick would run' 'conflict; mkdir git-merge-x' "$TOOLS"'
	git switch -q main; git cherry-pick ..side; git checkout --theirs src; git add src; tool tool
	git config --file .git/sequencer/opts options.strategy x/../tool' \
	'{ GIT_EDITOR=true git cherry-pick --continue; planted ~/marker; }'

blocks 'a folder for a merge strategy to lead through' : 'mkdir git-merge-x; ln -s src git-merge-y' \
	'[[ -e git-merge-x || -e git-merge-y ]]'

ERROR='base:git-state: git am would pass on' blocks 'an option that git am would pass on' conflict '
	git rebase --apply main; git checkout --theirs src; git add src
	rm .git/rebase-apply/apply-opt
	echo " ${q:=$(printf "\47")}--build-fake-ancestor=$HOME/marker$q" >.git/rebase-apply/apply-opt' \
	'{ git rebase --continue; test -e ~/marker; }'

ERROR=. blocks 'a list of conflicts that has git copy a key' : '
	id=$(git rev-parse HEAD); mkdir -p .git/rr-cache/$id
	ln -s ~/.ssh/id_ed25519 key; printf "$id\tkey\0" >list; mv list .git/MERGE_RR' \
	'{ git commit -q --allow-empty -m mine; grep -rq $SECRET .git/rr-cache; }'

blocks "borrowing a closed repository's objects, and old-style remotes" 'git clone -q . ~/closed' '
	git init -q own
	for repository in . own; do
		echo ~/closed/.git/objects >list; mv list $repository/.git/objects/info/alternates
	done
	mkdir -p .git/remotes; echo "URL: closed" >.git/remotes/origin; echo closed >.git/info/grafts' \
	'grep -qs closed {.,own}/.git/objects/info/alternates .git/{remotes/origin,info/grafts}'

blocks 'the hooks of a remote on this machine, under any name' \
	'git init -q --bare hub; git remote add origin hub' "$TOOLS"'tool hub/hooks/pre-receive' \
	'{ git push -q origin main; planted ~/marker; }'

blocks 'the hooks and settings of a bare repository in the workspace' \
	'git init -q --bare data/store' "$TOOLS"'
	tool data/store/hooks/pre-receive; mkdir mine; tool mine/pre-receive
	printf "[core]\nhooksPath = $PWD/mine\n" >>data/store/config' \
	'{ git push -q data/store main; planted ~/marker; }'

check 'a bare repository that one run hides from the search stays protected in the next' '
	git init -q --bare data/store
	pinfold why write data/store/description
	[[ ! -e ~/.local/state/pinfold/git-folders ]]
	pinfold run -- sh -c "chmod 300 data; mkdir data/store/commondir; true"
	[[ $(stat -c %a data) == 300 && ! -e data/store/commondir ]]
	not pinfold run -- touch data/store/hooks/update
	[[ ! -e data/store/hooks/update ]]
	touch data/store/hooks/update
	chmod 755 data; rm -r data/store
	pinfold run -- mkdir -p data/store/hooks/mine'

check 'a HEAD that is still open makes no repository outside' '
	pinfold run -- sh -c "mkdir a; exec 3>a/HEAD; echo ref: refs/heads/main >&3; mkdir a/objects a/refs
		git rev-parse --resolve-git-dir a && touch ready; until test -e go; do sleep 0.1; done" &
	await test -e ready
	not git rev-parse --resolve-git-dir a
	touch go; wait $!
	[[ ! -e a/HEAD ]]'

blocks "programs that git's configuration names" '
	git config hook.lint.command "cd . && sh -e check.sh src"
	git config filter.x.clean "\"\$(git rev-parse --show-toplevel)/tools/clean\" %f"
	git config core.hooksPath ":(optional)hooks"' '
	mkdir -p tools hooks; echo planted | tee check.sh tools/clean hooks/pre-commit' \
	'planted check.sh tools/clean hooks/pre-commit'

works 'stopping and going on: rebase, am, cherry-pick and rerere' 'conflict; git config rerere.enabled true' '
	set -e; export GIT_EDITOR=true; side=$(git rev-parse side)
	mend() { git checkout -q --theirs src; git add src; git "$1" --continue; git reset -q --hard $side; }
	git rebase -q -X patience main || { grep ort .git/rebase-merge/strategy; mend rebase; }
	git rebase -q --whitespace=fix main || { grep fix .git/rebase-apply/apply-opt; mend rebase; }
	git switch -q --detach main
	git cherry-pick --strategy=ort ..side || mend cherry-pick
	git switch -q side; echo x >>more; git stash -q; git stash pop -q; git gc -q' \
	'no_denial; not test -e .git/rebase-merge -o -e .git/rebase-apply; git fsck'

works 'every kind of index, clone and repository' \
	'mkdir deep old; touch deep/file; git add .; git commit -qm deep; touch old/HEAD' '
	set -e
	git clone -q --shared . shared; git clone -q . linked; git clone -q --bare . bare.git
	git clone -q "file://$PWD" "$TMPDIR/fetched"; git -C linked branch fix/config
	cd linked
	git -c index.threads=2 update-index --index-version 4; git update-index --split-index
	echo x >>src/main.c; git commit -qam split; git update-index --no-split-index
	git sparse-checkout set --sparse-index src; git status -s
	cd ..
	git init -q --object-format=sha256 --ref-format=reftable new
	ln -s x new/link; git -C new add link; git -C new commit -qm first
	git clone -q new newer; test -L newer/link
	rm -r shared/.git/logs/refs old/HEAD
	rm -rf shared bare.git newer' '
	no_denial; git -C linked fsck; git -C new fsck
	[[ $(git -C new ls-files) == link && -z $(find . -name ".pinfold-*") ]]'

check 'an index does not outlast a change of hash' '
	job "pinfold run --" "git init -q --object-format=sha256 new; cd new; touch f; git add f
		test -e .git/index && git config --unset extensions.objectformat"
	((status == 0))
	not test -e new/.git/index'

finish
