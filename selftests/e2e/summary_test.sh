#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What `pinfold run` says when the command has ended.
# timeout: 1800
# shellcheck disable=SC2016 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
become_dev

# summary SCRIPT [FLAG]...: leaves in $OUTPUT what Pinfold itself printed.
summary() { pinfold run "${@:2}" -- bash -c "exec >/dev/null 2>&1; $1; true" 2>"$OUTPUT"; }

# The branch "side" changes one protected file, adds one and removes one.
branches() {
	mkdir .vscode
	echo main | tee .vscode/tasks.json >.envrc
	git add . && git commit -qm main
	git switch -qc side
	echo side | tee .vscode/tasks.json >.mcp.json
	git rm -q .envrc
	git add . && git commit -qm side
	git switch -q main
}

# lists HEADING LINE...: the list under that heading has just these lines.
lists() {
	diff <(printf '%s\n' "${@:2}" | sort) \
		<(sed -n "/^pinfold: .*$1/,/^pinfold:/s/^  //p" "$OUTPUT" | sort)
}

# commit FILE: commits a new file.
commit() { echo "$1" >"$1" && git add "$1" && git commit -qm "$1"; }

# Runs the command that the summary gives.
bring_back() { eval "$(sed -n 's/^pinfold: to bring it back: pinfold undo/& --yes/p' "$OUTPUT" | cut -d : -f 3-)"; }

check 'names a denial, its rule, its reason and the way to allow it' '
	summary "echo x >>~/.zshrc" --name one
	printed "^pinfold: 1 denial \(pinfold log one --denied\)"
	printed "denied write ~/.zshrc"
	printed "base:shell-startup: .{10}"
	[[ $(<"$OUTPUT") =~ "run pinfold init, and put "\"(.*)\"" in ~"([^,]*).*"; then add "(.*) ]]
	pinfold init
	echo "${BASH_REMATCH[1]}" >>~/"${BASH_REMATCH[2]}"
	eval "summary \"echo planted >>~/.zshrc\" ${BASH_REMATCH[3]}"
	planted ~/.zshrc'
check 'never offers to lift a rule that guards a secret' '
	printf "version: 1\nfiles:\n  deny: [src]\n" >mine.yaml
	summary "cat ~/.ssh/id_ed25519 src/main.c; echo x >~/.ssh/id_ed25519
		ln -s ~/.ssh/id_ed25519 .git/SQUASH_MSG; echo x >.git/MERGE_RR" --policy mine.yaml
	printed "base:ssh-keys"
	not printed "to allow"'
check 'gives the reason of the very rule, where several share a name' '
	mkdir git-merge-y
	summary "mkdir git-merge-x; touch git-merge-y/z; ls /var/log/pinfold; echo 1 >/proc/self/oom_score_adj"
	printed "git-strategy: a rebase can name any program"
	printed "git-strategy: a rebase that names"
	not printed "programs and policies"'
check 'gives flags that do allow it' '
	echo x >~/"a b"
	listen "TCP-LISTEN:$PORT,bind=127.0.0.1"
	mkdir -p ~/sdk ~/out ~/.volta/bin
	touch ~/sdk/{1..9}.h ~/.volta/bin/tool
	job="cat ~/sdk/{1..9}.h ~/a\ b ~/.volta/bin/tool; mktemp -p ~/out; touch ~/new; echo planted >/dev/tcp/127.0.0.1/$PORT"
	summary "$job"
	printed "read ~/.a b., .*create ~/new"
	printed "run --read ~/sdk --read ~/.a b. --policy node --write ~/out --write ~/new"
	eval "flags=($(sed -n "s/.*to allow: pinfold run \(.*\) \.\.\.$/\1/p" "$OUTPUT"))"
	summary "$job" "${flags[@]}"
	not test -s "$OUTPUT"
	test -e ~/new
	await planted "$RECEIVED"'
check "advises a forge's preset only for a project on that forge" '
	summary "curl -s https://github.com"
	printed "run --host github.com:443 "
	git remote add origin https://github.com/team/shop.git
	summary "curl -s https://github.com"
	printed "run --policy github "'
check 'points to the line of a rule of the user' '
	printf "version: 1\nfiles:\n  protect: [{paths: [src], hold: false}]\n" >mine.yaml
	summary "touch src/new" --policy mine.yaml
	printed "change the rule at .*mine.yaml:3:"'
check 'says what monitor mode would deny' '
	summary "echo planted >~/note" --mode monitor
	planted ~/note
	printed "would deny create ~/note"'
check 'stays short, however much was denied' '
	summary "for i in {1..300}; do : >~/f\$i; done"
	printed "300 denials"
	(($(wc -l <"$OUTPUT") < 6))'
check 'keeps a name that holds control characters as text' '
	summary ": >~/\$(printf \"a\\033[2Jb\")"
	printed "a.*2Jb"
	not grep -q "$(printf "\033")" "$OUTPUT"'
check 'leaves out a signal to its own process group' '
	setsid -w pinfold run -- sh -c "kill -WINCH 0" 2>"$OUTPUT"
	not test -s "$OUTPUT"'

check 'lists the flagged files that changed' '
	touch Makefile
	summary "echo x >AGENTS.md; rm Makefile; echo x >src/other.c; echo x >\$TMPDIR/Makefile"
	printed "review these"
	printed "^  AGENTS.md$"
	printed "^  Makefile \(removed\)$"
	(($(wc -l <"$OUTPUT") == 3))'
check 'follows flagged files through a rename, and forgets those that came and went' '
	summary "mkdir a; touch a/Makefile; mv a b; touch setup.py; rm setup.py"
	printed "^  b/Makefile$"
	(($(wc -l <"$OUTPUT") == 2))'
check 'lists a new link to where protected names do not hold' '
	summary "mkdir -p node_modules/{a,.bin}; ln -s node_modules/a lib; ln -s src plain
		ln -s ../a node_modules/.bin/a; ln -s \$XDG_CACHE_HOME x; mv x cache"
	printed "^  lib -> node_modules/a "
	printed "^  cache -> ~/.cache/pinfold/"
	(($(wc -l <"$OUTPUT") == 3))'
check 'removes a link into the cache, through which git outside would run a planted command' '
	plant="git init -q \$XDG_CACHE_HOME/r; ln -s \$XDG_CACHE_HOME/r src/pkg; chmod 555 src
		git -C src/pkg config core.fsmonitor \"echo planted >>$HOME/ran #\"
		touch \$XDG_CACHE_HOME/python; ln -s \$XDG_CACHE_HOME/python ."
	summary "$plant"
	printed "^  src/pkg -> ~/.cache/pinfold/.*removed"
	not git -C src/pkg status
	[[ ! -L src/pkg && ! -e ~/ran && -f python && $(stat -c %a src) == 555 ]]
	chmod 755 src
	XDG_CACHE_HOME=~/.cache bash -c "$plant; true"
	git -C src/pkg status
	planted ~/ran'
check 'removes links into the cache that are disguised, or hidden among others' '
	cat >job.py <<-END
		import ctypes, os
		cache = os.environ["XDG_CACHE_HOME"]
		for folder in cache + "/r", "node_modules", "a", "b", "c":
		    os.mkdir(folder)
		os.symlink("/usr", cache + "/out")
		for link, text in dict(root="/proc/self/root" + cache + "/r", cwd="/proc/self/cwd/x",
		                       fd="/dev/fd/3", out=cache + "/out", stdout="/dev/stdout",
		                       null="/dev/null").items():
		    os.symlink(text, link)
		for folder in "node_modules", "b", "c":
		    os.symlink(cache + "/r", folder + "/pkg")
		os.symlink("../src", "node_modules/own")
		assert not ctypes.CDLL(None).renameat2(-100, b"b", -100, b"a", 2)
		os.rename("c", "d")
		os.chmod("d", 0o100)
	END
	summary "python3 job.py"
	for link in root cwd fd out {node_modules,a,d}/pkg; do
		printed "^  $link -> .*removed"
		[[ ! -L $link ]]
	done
	[[ -L stdout && -L null && -L node_modules/own && $(stat -c %a d) == 100 ]]
	chmod 755 d'
check 'removes a link that an earlier run left, once it leads to a folder in the cache' '
	summary "touch \$XDG_CACHE_HOME/{f,python}; ln -s \$XDG_CACHE_HOME/{f,python} .
		ln -s up/\${XDG_CACHE_HOME#~/} later"
	[[ -f f && -L later && ! -s $OUTPUT ]]
	summary "rm \$XDG_CACHE_HOME/f; mkdir \$XDG_CACHE_HOME/f; ln -s ~ up"
	[[ ! -L f && ! -L later && -f python ]]'
check 'lists the same files for review as the report does' '
	mkdir ~/other; touch configure ~/other/Makefile
	summary "chmod +x configure; rm ~/other/Makefile
		mkdir -p a c node_modules/a; ln -s ../node_modules/a a/lib; mv a b
		touch c/package.json; mv c node_modules" --write ~/other
	expected=$(printf "%s\n" b/lib configure \~/other/Makefile | sort)
	diff - <(sed -n "/review these/,\$s/^  //p" "$OUTPUT" | cut -d " " -f 1 | sort) <<<"$expected"
	diff - <(pinfold report | awk "/^\$/ { on = 0 } on { print \$2 } /^Review/ { on = 1 }" | sort) <<<"$expected"'

check 'lists flagged files that changed through a hard link, by truncation, or with their folder' '
	mkdir a; echo all: | tee Makefile a/justfile >AGENTS.md; git add .; git commit -qm more
	summary "ln Makefile x; echo x >>x; rm x; mv a b
		python3 -c \"import os; os.truncate(\\\"AGENTS.md\\\", 0)\"; touch $SCRATCH/setup.py"
	lists review AGENTS.md Makefile "a/justfile (removed)" b/justfile "$SCRATCH/setup.py"'

check 'names the files that git cannot bring back, with a command that does' '
	printf "%s\n" data "*.o" gen.h >.gitignore; git add .; commit staged; commit clean
	mkdir data; odd=$(printf "a\n\"b"); echo mine | tee data/{1,2} "$odd" x.o gen.h draft >>src/main.c
	echo mine >>staged; git add staged
	summary "echo other >draft; git reset --hard; git clean -fdx -e draft; rm clean"
	lists "lost work" "data/ (2 files deleted)" "draft (overwritten)" "\$'\''a\\x0a\"b'\'' (deleted)" \
		{src/main.c,staged}" (uncommitted edits reverted)"
	bring_back
	[[ $(cat data/* "$odd" draft src/main.c staged | grep -c mine) == 6 && ! -e clean ]]'
check 'names branches and stashes that no ref reaches' '
	git switch -qc gone; commit a; commit b; git switch -qc copied main; commit c
	git switch -qc redone main; commit d; git switch -q main; git branch merged; commit e
	git cherry-pick copied; commit f; git pack-refs --all
	echo 1 >>e; git stash -q; echo 2 >>src/main.c; git stash -q
	summary "git branch -D gone copied merged; git reset --hard HEAD~; git stash pop; git stash drop
		git commit -am popped; git switch -C redone; git commit --allow-empty -m new; git gc"
	lists "lost work" "branch gone in .git (deleted, and no ref reaches 2 commits)" \
		"branch "{main,redone}" in .git (moved, and no ref reaches 1 commit)" "stash@{1} in .git (dropped)"
	bring_back
	git rev-parse gone stash@{1}'
check 'names wrecked git folders, and says nothing of what --discard undoes' '
	git clone -q --no-hardlinks . inner; echo mine >notes
	wreck="rm -rf .git/* notes src; rm -f inner/.git/objects/$(git rev-parse HEAD:src | cut -c -2)/*; touch Makefile"
	summary "$wreck" --discard
	not printed "lost work|review"
	summary "$wreck"
	lists "lost work" "notes (deleted)" "src/main.c (deleted)" \
		"history in "{.git,inner/.git}" (objects that it needs were destroyed)"'
check 'lists what can run though git status does not show it' '
	printf "%s\n" .venv node_modules "*.sh" >.gitignore; git add .; commit a; commit b
	mkdir -p .venv/bin; ln -s /usr/bin/python3 .venv/bin/python
	summary "rm .venv/bin/python; echo x | tee .venv/bin/python run.sh hook.py .toolrc a >b
		chmod +x .venv/bin/python run.sh; echo hook.py >>.git/info/exclude
		git update-index --assume-unchanged a; git update-index --skip-worktree b
		mkdir -p node_modules/{1..9} env/bin; touch node_modules/{1..9}/package.json env/{pyvenv.cfg,bin/{activate,pip}}
		echo \* >env/.gitignore"
	lists review ".venv/bin/python (changed: a program that git ignores)" \
		"run.sh (new: a program that git ignores)" "hook.py (new: info/exclude hides it from git)" \
		".toolrc (new: a dotfile, which tools may load)" {a,b}" (changed: the index tells git status to skip it)" \
		"node_modules/ (packages that git ignores: 9 files new, 0 changed)" \
		"env/ (packages that git ignores: 4 files new, 0 changed)" env/bin/activate'
check 'is silent after ordinary work among uncommitted files' '
	printf "%s\n" app build gen.h node_modules >.gitignore; git add .; commit a; commit b; commit c
	git switch -qc side; commit .toolrc; git switch -q main; commit d
	mkdir -p build old node_modules/.cache; cp /bin/true app; cp /bin/true tool
	for f in a b c build/x.js x.o gen.h moved copied added old/x; do echo "my own $f" >>$f; done
	echo "int n = 0; /* a draft */" >draft.c
	summary "set -e; sed -i s/0/1/ draft.c; echo more | tee -a a b >added
		rm -r app tool build x.o gen.h; cp /bin/false app; mkdir build; install /bin/zcat build/run
		echo x >node_modules/.cache/x; mv moved there; cp copied copy; rm copied; mv old new
		git mv c c2; sed -i s/own/new/ c2; git add a added; git commit -m a; git commit --amend -m b b; git stash; git rebase side
		git switch side; git gc; touch done"
	[[ -e done && ! -s $OUTPUT ]]'

check "advises nothing that installs the label's content or discards the user's" '
	mkdir .vscode; echo mine >.vscode/settings.json
	summary "git update-index --add --cacheinfo 100644,\$(echo planted | git hash-object -w --stdin),.envrc
		git checkout .envrc; git update-index --assume-unchanged .envrc; git clean -fd"
	not printed "restore|rm |do it yourself"
	pinfold review | grep -x +planted
	[[ ! -e .envrc && $(<.vscode/settings.json) == mine ]]'
check 'names a remote whose address changed, without its password' '
	git remote add origin https://example.test/a; git remote add same https://example.test/b
	summary "git remote set-url origin https://me:$SECRET@other.test/a; git config branch.main.pushRemote x.git
		git remote set-url same https://other.test/b; git remote set-url same https://example.test/b
		git clone . copy; git init own; git -C own remote add origin \$XDG_CACHE_HOME/hub
		git init --bare .git/modules/sub; git -C .git/modules/sub remote add origin https://other.test/c"
	printed "^  .git/modules/sub/config: remote.origin.url is https://other.test/c"
	printed "^  .git/config: remote.origin.url is https://.*other.test/a \(was https://example.test/a\)"
	printed "branch.main.pushremote is x.git \(new\); a push runs the hooks"
	printed "^  own/.git/config: remote.origin.url is .*/hub"
	not printed "same|copy|$SECRET"'
check 'counts every denial once, also past what is set aside during the run' '
	summary "cat ~/.ssh/id_ed25519; sleep 1; cat ~/.ssh/id_ed25519" --name few
	printed "^pinfold: 2 denials"
	cat >links.py <<-PYTHON
		import os, time
		for number in range(4500):
		    os.symlink("x" * 4000, "$SCRATCH/link")
		    os.unlink("$SCRATCH/link")
		    time.sleep(0.002)
	PYTHON
	summary "cat ~/.ssh/id_ed25519; python3 links.py; sleep 2; cat ~/.ssh/id_ed25519" --name many
	printed "^pinfold: 2 denials"'
check 'flags a file that was changed before the rule came' '
	echo "{version: 1, files: {disposable: [out]}}" >~/policy.yaml
	mkdir out
	mkfifo "$SCRATCH/go"
	summary "touch out/{1..300} out/plan.txt; read <$SCRATCH/go" --name late --policy ~/policy.yaml &
	await test -e out/plan.txt
	sleep 2
	echo "{version: 1, files: {disposable: [out], flag: [out/plan.txt]}}" >~/policy.yaml
	pinfold reload late
	echo >"$SCRATCH/go"
	wait $!
	lists review out/plan.txt'
check 'runs nothing that the repository configures while it looks' '
	branches
	trap="sh -c \"echo planted >>$HOME/sprung; cat\""
	git config core.fsmonitor "echo planted >>$HOME/sprung; false"
	git config filter.trap.clean "$trap"
	echo mine >>src/main.c; echo run >>.git/info/exclude
	summary "echo \"* filter=trap\" >.gitattributes; git -c core.fsmonitor= -c filter.trap.clean= switch -f side
		touch run"
	printed "src/main.c .uncommitted"
	printed "run .new: info/exclude"
	not planted ~/sprung
	git status >/dev/null
	planted ~/sprung'
finish
