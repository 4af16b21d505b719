#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.12 arm64
# timeout: 900
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
#
# Nothing that a label holds gets out unreviewed, and `pinfold review` lands what it showed.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/tracked.sh"
become_dev

HELD='held for your review'
# For a job. `stage PATH` puts planted content in the index, and `fake SCRIPT` runs as "git".
TOOLS='
stage() { git update-index --add --cacheinfo "100644,$(echo planted | git hash-object -w --stdin),$1"; }
fake() { (exec -a git bash -ec "$1"); }
'

# Starts a run that takes scripts from `step`. It ends with `stop`.
start() {
	mkfifo "$SCRATCH"/{in,out}
	pinfold run --name live "$@" -- bash -c "$TOOLS"'exec 4<>$0/in 5<>$0/out
		while read -r -u 4 line; do eval "$line"; echo $? >&5; done' "$SCRATCH" >"$OUTPUT" 2>&1 &
	RUN=$!
	exec 4<>"$SCRATCH/in" 5<>"$SCRATCH/out"
}
step() { echo "$1" >&4 && read -rt $PATIENCE -u 5 status && ((status == 0)); }
stop() { echo 'exit 0' >&4 && wait "$RUN"; }
was_asked() { (($(grep -o a/r/S/q "$SCRATCH/seen" | wc -l) > $1)); }
answer() { for ((i = 0; i < $#; i++)); do await was_asked $i && echo "${@:i+1:1}"; done; }
shows() { pinfold review "${@:2}" | grep -F -- "$1"; }

ERROR=$HELD blocks 'a program that calls itself git' track "$TOOLS"'
	fake "echo planted >.mcp.json; echo planted >x; mv x .envrc; ln -sf ../x .husky/pre-commit"' \
	'planted .mcp.json .envrc'

ERROR=$HELD blocks "removing the developer's untracked hook" 'echo : >.git/hooks/pre-push' '
	cp /bin/rm git; ./git .git/hooks/pre-push' 'not test -e .git/hooks/pre-push'

ERROR=$HELD blocks 'a new project, however it is moved or closed' : '
	mkdir -p a/.vscode; echo planted | tee a/.mcp.json >a/.vscode/tasks.json; mv a b; chmod 500 b/.vscode b' \
	'planted b/.mcp.json b/.vscode/tasks.json'

ERROR=$HELD blocks 'passing off a forged object as committed' track "$TOOLS"'
	place() { echo .git/objects/${1:0:2}/${1:2}; }
	stage .mcp.json; cp -f $(place $(git write-tree)) $(place $(git rev-parse next^{tree})) --remove-destination
	git reset -q --hard; git switch -q next' 'planted .mcp.json'

ERROR=$HELD blocks 'a run bit on known content' 'track; git switch -q next' '
	git update-index --chmod=+x .mcp.json; git checkout -- .mcp.json' 'test -x .mcp.json'

FLAGS='--write ~ --write ~/.zshrc --hold ~' blocks "the home's own files, under any flag" : "$TOOLS"'
	fake "echo planted >>~/.zshrc"' 'planted ~/.zshrc'

check 'what one run committed is unknown to the next, even in a commit of the developer' '
	track
	inside "$TOOLS stage .envrc; git commit -qm a; git branch theirs; git reset -q HEAD~; stage .exrc"
	printed "^  .envrc \(changed in a commit of theirs\)"; printed "^  .exrc \(changed in the index\)"
	shows +planted; git commit -qm mine
	inside "git checkout theirs -- .envrc; git checkout HEAD -- .exrc; grep -q planted .envrc .exrc"
	printed "$HELD"; not planted .envrc .exrc'

check 'so is what a killed run committed, and what lies in a repository that a run made' '
	track; start; step "stage .envrc; git commit -qm a; git branch theirs; git reset -q HEAD~"
	kill -9 $RUN; echo exit >&4
	inside "git checkout theirs -- .envrc"; printed "$HELD"; not planted .envrc
	inside "$TOOLS git init -q new; cd new; stage .exrc; git commit -qm a; git rm -q --cached .exrc"
	cd new; inside "git checkout HEAD -- .exrc"; printed "$HELD"; not planted .exrc'

check 'a file that is written a while after its removal keeps its earlier version' '
	track; inside "rm .mcp.json; sleep 2; echo planted >.mcp.json" --hold .mcp.json
	printed "^  .mcp.json \(changed by"; has .mcp.json old'

check 'a stash is named' '
	track; inside "$TOOLS stage .mcp.json; git stash -q; echo >>src/main.c; git stash -q"
	printed "^  .mcp.json \(changed in a stash\)"; has .mcp.json old'

blocks 'pointers that lead git astray' 'git worktree add -q side; git clone -q . ~/closed' '
	cp -r .git $TMPDIR/own.git; mkdir a b; echo "gitdir: $TMPDIR/own.git" >a/.git
	echo "gitdir: $HOME/closed/.git" >b/.git; echo planted >.git/worktrees/side/commondir
	echo ~/.ssh/.git >.git/worktrees/side/gitdir; git config core.worktree ~' \
	'grep -qsE "own.git|closed|planted|\.ssh|worktree =" {a,b}/.git .git/{config,worktrees/side/{common,git}dir}'

ERROR=. blocks "redirecting a submodule's work tree into the home" : '
	mkdir .git/modules t; git clone -q --bare . .git/modules/m
	git --git-dir .git/modules/m config core.bare false; git --git-dir .git/modules/m config core.worktree ../../../t
	mkdir other; echo "gitdir: ../.git/modules/m" >other/.git; rmdir t; ln -s ~ t; echo .' \
	'{ git -C other checkout -q HEAD -- :/src; test -e ~/src/main.c; }'

check 'a branch that is moved to what an earlier run committed is named' '
	track; inside "$TOOLS stage .envrc; git commit -qm a; git branch theirs; git reset -q HEAD~"
	pinfold review --reject; inside "git branch -f next theirs"
	printed "^  .envrc \(changed in a commit of next\)"'

blocks "a nested repository's hooks: in a folder, linked, or in a new worktree" '
	git init -q a; git -C a config core.hooksPath hooks
	git init -q b; mkdir b/tools; ln -s ../../tools/check b/.git/hooks/pre-commit
	git config core.hooksPath own' '
	mv a c; git worktree add -q w; mkdir {a,c}/hooks; echo planted | tee {a,c}/hooks/pre-commit b/tools/check
	mkdir w/own; echo planted >w/own/pre-commit' 'planted {a,c}/hooks/pre-commit b/tools/check w/own/pre-commit'

check 'a direct write is denied with advice to hold, which works' '
	track; exits 1 pinfold run -- bash -c "mkdir .claude/skills; echo planted >.mcp.json"
	printed "to allow: pinfold run --hold .claude/skills"; printed "to allow: pinfold run --hold .mcp.json"
	inside "mkdir .claude/skills; printf \"a\\033[2J\\rb\\n\" >.claude/skills/a.md; ! echo planted >.mcp.json" \
		--hold .claude/skills
	[[ ! -e .claude/skills/a.md ]]; exits 0 pinfold review
	printed "^.claude/skills/a.md \(made by bash\)"; printed "protected by base:agent-settings: it sets"
	printed "^\+a.x1b\[2J.x0db$"
	exits 1 pinfold run -- env -u PINFOLD_LABEL pinfold review --accept .claude; [[ ! -e .claude/skills/a.md ]]
	exits 1 pinfold review --accept .mcp.json; printed "nothing waits"
	pinfold review --reject; [[ ! -e .claude/skills/a.md ]]; nothing_waits'

check 'review works during the run, and lands only what it showed' '
	track; start; not step "echo first >.mcp.json"; pinfold allow live --hold .mcp.json --hold .envrc
	step "echo first | tee .envrc >.mcp.json"; not cat .mcp.json; await shows +first .mcp.json; shows +first .envrc
	step "echo second >.mcp.json"; await grep -rqs second ~/.local/state/pinfold/held
	not pinfold review --accept .mcp.json; not cat .mcp.json
	pinfold review --accept .mcp.json; has .mcp.json second
	pinfold review --reject .envrc; step "test ! -e .envrc"
	step "git switch -qf next"; await cat .mcp.json; has .mcp.json new
	stop; not grep -E "$HELD" "$OUTPUT"; nothing_waits'

check 'at a terminal, review asks about each' '
	inside "echo a >.envrc; echo b >.exrc; echo c >.mcp.json" --hold .
	touch "$SCRATCH/seen"; answer a r s | script -qfec "pinfold review" "$SCRATCH/seen"
	has .envrc a; [[ ! -e .exrc && ! -e .mcp.json ]]; shows +c; not shows +b'

check 'a save from outside wins, and a reader that had the file open sees nothing new' '
	track; exec 6<.mcp.json; start --hold .
	step "echo planted | tee -a .mcp.json >.envrc"; not planted <&6
	echo mine >x; mv x .mcp.json; await shows +planted; mv .envrc kept; stop
	has .mcp.json mine; not planted -r . --exclude-dir=.git'

check 'after kill -9 the file stays closed, and the next command puts the earlier one back' '
	track; start --hold .; step "echo planted >.mcp.json; exec 7>.envrc"; kill -9 $RUN; wait $RUN || true
	step "echo planted >&7"; not cat .mcp.json; not cat .envrc; echo exit >&4
	await exits 0 pinfold undo --yes
	has .mcp.json old; [[ ! -e .envrc ]]
	pinfold redo --yes; not planted .mcp.json .envrc; shows +planted'

check 'undo and --discard drop what waits, and redo brings it back unreleased' '
	track; teammate; inside "git pull -q --ff-only origin main"
	pinfold undo --yes; nothing_waits; has .mcp.json old; not grep -v ^H <(git ls-files -v)
	pinfold redo --yes; has .mcp.json old; is_clean; shows +theirs; pinfold undo --yes
	inside "git switch -q next; echo planted >.envrc" --discard --hold .envrc
	nothing_waits; has .mcp.json old; is_clean'

check 'a guarded file can be written in place, and is checked' '
	inside "printf \"[user]\\nname = Agent\\n\" >>.git/config"; is_silent; [[ $(git config user.name) == Agent ]]
	start; step "exec 7>>.git/config; printf \"[core]\\npager = planted\\n\" >&7"; not cat .git/config; stop
	printed "base:git-config: core.pager"; not planted .git/config; [[ $(git config user.name) == Agent ]]'

check 'a policy can forbid holding' '
	track; printf "version: 1\nholding: forbid\n" >~/tight.yaml
	inside "! git switch -q next; mkdir a; ! echo planted >a/.envrc" --policy ~/tight.yaml
	has .mcp.json old; [[ ! -e a/.envrc ]]; not grep -e --hold "$OUTPUT"
	exits 125 pinfold run --policy ~/tight.yaml --hold .envrc -- true; printed "holding: forbid"'

finish
