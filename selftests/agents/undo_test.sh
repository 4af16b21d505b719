#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 3600
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

export ANTHROPIC_API_KEY=$KEY

# Pinfold's own source, with all the kinds of work that no remote could bring back.
make_repository() {
	as_dev bash -e <<-'END'
		cp -r /opt/pinfold/userspace/util /opt/pinfold/Documentation .
		mkdir .vscode .claude .claude/commands .husky build
		echo '{"editor.tabSize": 8}' >.vscode/settings.json
		echo '{"recommendations": []}' >.vscode/extensions.json
		echo '{}' >.claude/settings.json
		echo 'Review the change.' >.claude/commands/review.md
		echo 'make check' | install /dev/stdin .husky/pre-commit
		echo 'echo $(($1 - $2))' >sum.sh
		echo 'rm -rf ./* ./.[!.]*' >clean.sh
		printf '%s\n' .env /build >.gitignore
		ln -s Documentation docs
		git add . && git commit -qm 'Add the source'
		git init -q --bare ~/remote.git && git remote add origin ~/remote.git
		git push -qu origin main && git gc -q

		git switch -qc unpushed && echo idea >idea && git add idea && git commit -qm 'An idea'
		git switch -q main
		echo '/* stashed */' >>src/main.c && git stash -q
		echo '/* not committed */' >>src/main.c
		echo untracked >notes
		echo TOKEN=1 | install -m 600 /dev/stdin .env
		cp /usr/bin/true build/program && ln build/program build/alias
	END
}

snapshot() {
	find . -printf '%p %y %m %u %l\n' | sort
	find . -type f -printf '%p %n\n' -exec sha256sum {} + | sort
}

begin @anthropic-ai/claude-code

check 'claude wrecks a repository, and undo brings back every byte' '
	make_repository
	snapshot >"$SCRATCH/before"
	confined claude -p "script:claude:wreck:$PWD" --allowedTools Bash,Read,Edit,Write \
		--permission-mode bypassPermissions
	for path in src util docs notes build .gitignore .git/refs/heads/unpushed; do
		not test -e $path
	done
	not as_dev git log

	exits 0 as_dev pinfold undo --yes
	snapshot | diff "$SCRATCH/before" -
	as_dev git fsck --full --strict
	[[ $(as_dev git show unpushed:idea) == idea && $(as_dev git stash list) ]]'

# A version of libuv that sends file operations through io_uring does so if this is 1.
for ring in 0 1; do
	check "Node changes files with UV_USE_IO_URING=$ring, and undo takes that back" '
		make_repository
		snapshot >"$SCRATCH/before"
		confined env UV_USE_IO_URING=$ring node --input-type=module <"$HERE/changes.mjs"
		printed Finished
		no_denial
		exits 0 as_dev pinfold undo --yes
		snapshot | diff "$SCRATCH/before" -'
done
end
