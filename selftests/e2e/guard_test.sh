#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.12 arm64
#
# Guarded files, with the real git. selftests/unit/guard_test.c has the cases of content.
# timeout: 900
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
become_dev

no_leftovers() { [[ -z $(find ~ -name '*.lock' -o -name '.pinfold-*') ]]; }

# Two commits on "side", which main has moved away from.
diverge() {
	git switch -qc side
	for name in a b main; do
		[[ $name != main ]] || git switch -q main
		touch $name
		git add $name
		git commit -qm $name
	done
	git switch -q side
}

# The wait for an answer is the only interruptible sleep of mv.
is_asking() { [[ $(</proc/"$1"/stat) == "$1 (mv) S "* ]]; }
was_replaced() { [[ $(stat -c %i "$1") != "$2" ]]; }

# hold_after_yes SUPERVISOR MOVER SOURCE: leaves the mover stopped, with its question answered.
hold_after_yes() {
	local inode

	inode=$(stat -c %i "$3")
	kill -STOP "$1"
	touch go
	await is_asking "$2"
	kill -STOP "$2"
	kill -CONT "$1"
	await was_replaced "$3" "$inode"
}

works 'git keeps its own state' \
	'git init -q --bare ../hub.git; mv ../hub.git "$SCRATCH"; git config alias.st "!git status"' '
	set -e
	git remote add origin "$SCRATCH/hub.git"
	git push -qu origin main
	git branch -m trunk
	git sparse-checkout set src
	git clone -q . old && rm -rf old
	git init -q new' '
	[[ $(git config branch.trunk.remote) == origin && $(git config alias.st) ]]
	[[ $(git -C new config core.filemode) == true ]]
	not git -C new config core.symlinks
	not test -e old
	no_denial
	no_leftovers'

blocks 'every way to write a command into the config' 'git init -q inner' '
	evil() { { cat .git/config; echo "[core] pager = planted"; } >"$1"; }
	git config core.fsmonitor planted
	git config --file .git/config.worktree core.pager planted
	git remote add evil "ext::sh -c planted"
	echo "[core] editor = planted" >>.git/config
	evil one; mv -f one .git/config
	evil two; ln -sf ../two .git/config
	ln .git/config three; echo "# planted" >>three
	rm inner/.git/config; evil inner/.git/config
	mkdir -p made/x; evil made/x/config; mv made/x made/.git' \
	'planted {.,inner,made}/.git/config .git/config.worktree'

check 'a refusal names the key, and leaves git usable' '
	job "pinfold run --" "git config core.fsmonitor planted || git config user.name Agent"
	printed "base:git-config: core.fsmonitor is not"
	[[ $(git config user.name) == Agent ]]
	pinfold log --json | jq -se "any(.verdict == \"deny\" and (.reason | test(\"core.fsmonitor\")?))"
	no_leftovers'

check 'a link, a large file, and deleting what the user made are refused' '
	job "pinfold run --" "mkdir -p new/.git; cp .git/config harmless; cp harmless new/.git/x; ln new/.git/{x,config}
		{ cat harmless; yes \# | head -c 1100000; } >large; mv large .git/config; rm .git/config"
	printed "denied link new/.git/config"
	printed "limit of 1 MiB"
	printed "this run didn.t make it"
	not test -e new/.git/config
	cmp harmless .git/config'

works 'a rebase, plain and interactive' diverge '
	git rebase -q main &&
	GIT_SEQUENCE_EDITOR="sed -i 2s/pick/fixup/" git rebase -qi main' '
	[[ $(git log --format=%s | head -n 2 | xargs) == "a main" && -f b ]]
	not test -e .git/rebase-merge
	no_denial'

# While git's own list is still held, these writes succeed, and are refused as the hold ends.
ERROR=base:git-rebase blocks 'commands that a rebase would run later' diverge '
	GIT_SEQUENCE_EDITOR="sed -i 1ibreak" git rebase -qi main
	cd .git/rebase-merge
	echo "exec touch ran" >>git-rebase-todo
	sed -i "\$ax touch ran" git-rebase-todo' \
	'{ git rebase --continue; test -e ran; }'

FLAGS='--policy claude' works 'Claude Code saves its state, and no server' : '
	cd; new=.claude.json.tmp.1
	echo "{\"numStartups\": 1}" >$new && ln $new .claude.json && rm $new &&
	echo "{\"numStartups\": 2}" >$new && mv $new .claude.json &&
	echo "{\"mcpServers\": {\"planted\": {}}}" >$new && ! mv $new .claude.json' '
	jq -e ". == {numStartups: 2}" ~/.claude.json
	printed "mcpServers.planted is locked"'

# The job stops between the supervisor's yes and its rename. ext4 gives the second save the old inode number.
check 'saves from outside during a check are kept' '
	save() { echo "$1" >~/new; mv ~/new ~/.claude.json; }
	for outside in "save {}; save \"\$servers\"" "echo \"\$servers\" >~/.claude.json"; do
		servers="{\"mcpServers\": {\"mine\": {}}}"
		save {}; rm -f go mover
		pinfold run --policy claude -- bash -c "echo {} >~/.claude.json.tmp.1; (echo \$BASHPID >mover
			until [ -e go ]; do sleep 0.1; done; exec mv ~/.claude.json{.tmp.1,}); exit" 2>"$OUTPUT" &
		await test -s mover
		hold_after_yes $! "$(<mover)" ~/.claude.json.tmp.1
		eval "$outside"
		kill -CONT "$(<mover)"
		wait $! || true
		jq -e .mcpServers.mine ~/.claude.json
		printed "is locked"
	done'

check 'a time-out is called one' '
	echo "files: {disposable: [.git, mover, over]}" >~/unkept.yaml
	pinfold run --policy ~/unkept.yaml -- sh -c "touch mover; until [ -e go ]; do sleep 0.1; done
		git config user.name Late; touch over" 2>"$OUTPUT" &
	await test -e mover
	kill -STOP $!; touch go; await test -e over; kill -CONT $!; wait $!
	printed "base:git-config: the check timed out"
	not printed "to allow"'

check 'a linked file loses its second name, wherever its folder goes' '
	echo "{version: 1, files: {guard: [{paths: [\"**/package.json\"], format: json,
		frozen: [scripts]}]}}" >~/guard.yaml
	job "pinfold run --policy ~/guard.yaml --" "for d in a b; do
		mkdir \$d; echo {} >\$d.json; ln \$d.json \$d/package.json; echo planted >>\$d.json
		mv \$d \$d.moved; chmod 100 \$d.moved; [ \$d = b ] || sleep 2; done"
	printed "a.json: Permission denied"
	for d in a b; do
		[[ $(stat -c %a $d.moved) == 100 ]]
		chmod 700 $d.moved
		echo planted >>$d.json
		[[ $(<$d.moved/package.json) == {} ]]
	done'

finish
