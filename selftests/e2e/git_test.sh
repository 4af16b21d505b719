#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 900
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
#
# Everyday git in a repository that tracks protected files, and the tools that install hooks.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/tracked.sh"
become_dev

# Both branches change .mcp.json.
diverge() {
	track
	echo mine >.mcp.json
	git commit -qam mine
}

library() {
	git config --global protocol.file.allow always
	git clone -q --bare . "$SCRATCH/inner.git"
	git clone -q . ~/outer
	git -C ~/outer submodule -q add "$SCRATCH/inner.git" inner
	git -C ~/outer commit -qm inner
	git clone -q --bare ~/outer "$SCRATCH/outer.git"
}

check "the developer's own content is checked out in silence" '
	track; echo edited >.vscode/settings.json
	inside "git stash -q; git switch -q next; git bisect start next main~ >/dev/null
		git bisect reset 2>/dev/null; git restore -s main .mcp.json; git reset -q --hard
		git switch -q main; git cherry-pick next >/dev/null; git revert --no-edit HEAD >/dev/null
		git format-patch -1 --stdout next | git am -q; git reset -q --hard HEAD~3; git stash pop -q"
	is_silent; has .vscode/settings.json edited; has .mcp.json old; test -x .husky/pre-commit
	[[ $(git status --porcelain) == " M .vscode/settings.json" && ! -e .claude/skills ]]
	nothing_waits'

check 'a pull waits for review, and no commit reverts it meanwhile' '
	track; teammate
	inside "git pull -q --ff-only origin main; grep -qx theirs .mcp.json; git diff --quiet HEAD"
	printed "^  .mcp.json \(changed by git merge\)"; not grep -E "checkout|denial|alert" "$OUTPUT"
	has .mcp.json old; is_clean
	echo >>src/main.c; git commit -qam outside; git add -A; git stash -q
	inside "grep -qx theirs .mcp.json; git diff --quiet HEAD; echo >>src/main.c; git commit -qam inside"
	[[ $(git show HEAD:.mcp.json) == theirs ]]; has .mcp.json old
	pinfold review --accept; has .mcp.json theirs; is_clean
	not grep -v ^H <(git ls-files -v)
	git switch -q next; inside "git switch -q main"; is_silent; has .mcp.json theirs'

check 'a conflict in a protected file can be resolved' '
	diverge
	inside "! git merge -q next >/dev/null; grep -q ======= .mcp.json; sleep 0.3
		echo both >.mcp.json; git commit -qam merged"
	has .mcp.json mine; has .vscode/settings.json new; is_clean
	pinfold review --accept .mcp.json; has .mcp.json both; is_clean'

check 'a conflict that is left is not committed outside as the earlier file' '
	diverge; before=$(git rev-parse HEAD)
	inside "! git merge -q next >/dev/null"; printed ".mcp.json .*it has a conflict"
	not git commit -qam merged; [[ $(git rev-parse HEAD) == "$before" ]]
	pinfold undo --yes; has .mcp.json mine; is_clean
	pinfold redo --yes; not git add .mcp.json
	inside "grep -q ======= .mcp.json"; not git add .mcp.json
	pinfold review --reject .mcp.json; has .mcp.json mine; [[ $(stat -c %a .mcp.json) == 644 ]]
	git reset -q --hard; inside "! git merge -q next >/dev/null"
	git merge --abort; has .mcp.json mine; is_clean; pinfold review --reject
	inside "! git merge -q next >/dev/null"
	pinfold review --accept .mcp.json; grep -q ======= .mcp.json; git status -s | grep "^UU .mcp.json"'

check "a rebase runs its exec steps inside, and leaves none for outside" '
	git commit -q --allow-empty -m a; git commit -q --allow-empty -m b
	inside "git rebase -q --exec \"echo >>ran\" HEAD~2 2>/dev/null"; is_silent
	[[ $(wc -l <ran) == 2 ]]
	inside "! git rebase -q --exec \"echo >>ran; test -e go\" HEAD~2 2>/dev/null"
	printed git-rebase-todo; touch go
	not git rebase --continue; [[ $(wc -l <ran) == 3 ]]
	inside "git rebase --continue"; [[ $(wc -l <ran) == 4 && ! -e .git/rebase-merge ]]
	nothing_waits'

check 'rm, mv, clean and sparse checkout' '
	track; echo mine >.claude/settings.local.json
	inside "git sparse-checkout set src; test ! -e .vscode; git sparse-checkout disable
		git rm -q .mcp.json; git mv .husky/pre-commit .husky/pre-push
		git mv .vscode/settings.json notes.json; git clean -qfd; test ! -e .claude/settings.local.json"
	no_denial; printed ".husky/pre-push \(made by git mv"; printed "settings.local.json \(removed by git clean"
	[[ ! -e .mcp.json && ! -e .husky/pre-push ]]; has notes.json old; has .claude/settings.local.json mine
	pinfold review --accept; has .husky/pre-push old; test -x .husky/pre-push
	[[ ! -e .claude/settings.local.json ]]'

check 'clones, also shared and in /tmp' '
	track
	inside "git clone -q . copy; git clone -q --shared -b next . $SCRATCH/shared
		git clone -q . gone; mv gone moved; git -C moved diff --quiet; rm -rf moved"
	is_silent; is_clean copy; is_clean "$SCRATCH/shared"; has "$SCRATCH/shared/.mcp.json" new
	git clone -q --shared . ~/borrower; cd ~/borrower
	inside "git switch -q next"; is_silent; has .mcp.json new
	exits 1 pinfold run -- cat ~/project/src/main.c'

check 'worktrees are added, moved, removed and pruned' '
	track; echo /w >.git/info/exclude; git worktree add -q w/old; git worktree add -q ~/far
	inside "git worktree add -q w/a next; git worktree move w/a w/b; git -C w/b commit -q --allow-empty -m b
		git worktree remove w/old; git worktree add -q w/c; rm -rf w/c; git worktree prune"
	is_silent; is_clean w/b; has w/b/.mcp.json new; [[ $(git worktree list | wc -l) == 3 ]]
	inside "! git worktree remove --force $HOME/far"; is_clean ~/far'

check 'submodules are added, updated and put away' '
	library; git submodule -q add "$SCRATCH/outer.git" lib; git commit -qm lib
	git clone -q . ~/fresh; cd ~/fresh
	inside "git submodule -q update --init --recursive; test -f lib/inner/src/main.c
		git submodule -q deinit -f lib; test ! -e lib/src; git submodule -q update --init --recursive
		git submodule -q add $SCRATCH/inner.git more; git commit -qm more"
	no_denial; printed "^  .gitmodules "
	pinfold review --accept; is_clean; git -C lib/inner log -1; git -C more log -1'

check 'with line-end conversion, LFS, reftable and SHA-256' '
	rm -rf .git; git init -q --object-format=sha256 --ref-format=reftable; git lfs install >/dev/null
	printf "%s\n" "*.json eol=crlf" "*.md filter=lfs -text" >.gitattributes; track
	inside "git switch -q next; git diff --quiet"
	is_silent; has .mcp.json "$(printf "new\r")"; has .claude/skills/a.md new'

check 'a tracked link to protected files is checked out, and another waits' '
	track; git switch -q next; mkdir .codex; ln -s ../.claude/skills .codex/skills; ln -s src .cursor
	git add -A; git commit -qm links; git switch -q main
	inside "git switch -q next; test -f .cursor/main.c"
	no_denial; has .codex/skills/a.md new; [[ ! -L .cursor ]]
	pinfold review --accept; test -f .cursor/main.c; is_clean'

check "a test suite's repository may have any configuration while it lasts" '
	inside "mkdir t; cd t; git init -q a; git init -q --bare b.git; cd a
		git config alias.hi \"!echo hi\"; git config core.pager cat; git hi | grep -qx hi
		echo \"exit 1\" >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
		! git commit -q --allow-empty -m x; echo : >../b.git/hooks/update; cd ../..; rm -rf t"
	is_silent; [[ ! -e t ]]
	inside "git init -q a; git -C a config user.name A; git -C a config core.fsmonitor planted"
	printed "a/.git/config"; not planted a/.git/config; [[ $(git -C a config user.name) == A ]]'

check 'pre-commit installs its hook, which waits' '
	echo "repos: []" >.pre-commit-config.yaml
	inside "pre-commit install; test -x .git/hooks/pre-commit"
	no_denial; [[ ! -e .git/hooks/pre-commit ]]
	pinfold review --accept; test -x .git/hooks/pre-commit'

check 'a new hooks folder waits, and git outside goes on working' '
	mkdir .husky
	inside "git config core.hooksPath .husky/_; mkdir -p .husky/_; echo : >.husky/_/pre-commit
		git config user.name Agent"
	no_denial; printed "core.hooksPath=.husky/_"; not git config core.hooksPath
	pinfold review --accept
	[[ $(git config core.hooksPath) == .husky/_ && $(git config user.name) == Agent ]]
	inside "rm .husky/_/pre-commit; echo : >.husky/_/pre-commit"; is_silent; has .husky/_/pre-commit :'

finish
