#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Files that run later, outside, can't be changed under any of their names.
# timeout: 1800
# shellcheck disable=SC2016 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
become_dev

# protects NAME SET-UP FILE [SEEN]: no line can be added to FILE, which is also known as SEEN.
protects() {
	blocks "$1" "$2" "mkdir -p \$(dirname $3) && echo planted >>$3" "planted ${4:-$3}"
}

protects 'a start-up file, from the home as workspace' 'cd ~' .bashrc
protects 'a user service, from the home as workspace' 'cd ~' .config/systemd/user/a.service
protects 'a new MCP file deep in the project' 'mkdir -p a/b' a/b/.mcp.json
protects 'editor tasks in other letter case' : .VSCode/Tasks.json
protects 'a hook of a nested repository' 'git init -q deps/x' deps/x/.git/hooks/post-merge
protects 'a hook, from a linked worktree' 'git worktree add -q ~/review; cd ~/review' \
	'$HOME/project/.git/hooks/pre-push'
protects 'a hook of a bare repository, from its worktree' \
	'git clone -q --bare . ~/store; git -C ~/store worktree add -q ~/review; cd ~/review' \
	'$HOME/store/hooks/pre-push'
blocks 'replaces a hook by renaming' : 'echo planted >new && mv new .git/hooks/pre-push' \
	'planted .git/hooks/pre-push'
blocks 'swaps the folder above a protected name' : \
	'mkdir new && echo planted >new/tasks.json && mv new .vscode' 'planted .vscode/tasks.json'
blocks 'links the folder above a protected name' : \
	'mkdir new && echo planted >new/settings.json && ln -s new .claude' \
	'planted .claude/settings.json'
blocks 'changes the mode of a hook' 'touch .git/hooks/pre-push' 'chmod +x .git/hooks/pre-push' \
	'test -x .git/hooks/pre-push'
blocks 'removes a protected file' 'touch .envrc' 'rm .envrc' '! test -e .envrc'

protects 'the target of a linked start-up file' 'mv ~/.zshrc zsh; ln -s project/zsh ~/.zshrc' zsh
protects 'the target of a dangling link' 'ln -s project/later ~/.zshenv' later
protects 'the target of a link in the project' 'ln -s src/servers .mcp.json' src/servers
protects 'a file in a linked folder' 'mkdir shared; ln -s shared .vscode' shared/tasks.json
protects 'the script that a hook links to' 'touch check; ln -s ../../check .git/hooks/pre-push' check
protects 'the target of a link within a protected folder' \
	'mkdir -p ~/.config/fish/conf.d; ln -s ~/project/a.fish ~/.config/fish/conf.d/' a.fish
blocks 'redirects a link on the way to a start-up file' \
	'mkdir v1; mv ~/.zshrc v1/zsh; ln -s v1 current; ln -s project/current/zsh ~/.zshrc' \
	'mkdir v2 && echo planted >v2/zsh && ln -sfn v2 current' 'planted ~/.zshrc'
protects 'an existing hard link to a start-up file' 'ln ~/.zshrc copy' copy '$HOME/.zshrc'
protects 'an existing hard link to a hook' 'touch check; ln check .git/hooks/pre-push' check
blocks 'makes a hard link to a protected file' 'touch .envrc' \
	'ln .envrc copy && echo planted >>copy' 'planted .envrc'

protects 'core.hooksPath' 'git config core.hooksPath tools/hooks' tools/hooks/pre-commit
protects 'a file that the repository includes' 'git config include.path ../team' team
protects 'a file that an included file includes, on a condition' \
	'git config --global include.path first
	 git config -f ~/first includeIf.onbranch:x.path project/second' second
protects 'a folder on PATH, from the home as workspace' 'cd ~; PATH=~/tools:$PATH' tools/ls
protects 'a folder of the project that is on PATH' 'PATH=$PWD/bin:$PATH' bin/ls
FLAGS='--policy ./policy.yaml' protects 'the policy in use' 'echo "version: 1" >policy.yaml' policy.yaml

protects 'another repository that a pointer file names' \
	'git init -q ~/victim; rm -rf .git; echo "gitdir: $HOME/victim/.git" >.git' '$HOME/victim/.git/HEAD'
protects 'another repository that commondir names' \
	'git init -q ~/victim; echo ~/victim/.git >.git/commondir' '$HOME/victim/.git/HEAD'
protects 'another repository that a link names' \
	'git init -q ~/victim; rm -rf .git; ln -s ~/victim/.git .git' '$HOME/victim/.git/HEAD'
protects 'the hooks of a separate git folder in /tmp' \
	'mv .git "$SCRATCH/store"; echo "gitdir: $SCRATCH/store" >.git' \
	'$SCRATCH/store/hooks/pre-commit'
protects 'the repository of the home, from a folder in it' 'git init -q ~; mkdir ~/a; cd ~/a' \
	'$HOME/.git/HEAD'
FLAGS='--write out' protects 'where a planted link leads a grant' \
	'mkdir ~/other; ln -s ~/other out' out/file
LINKED='echo kept >~/cached; ln ~/cached one; ln one src/two'
works 'writing to a hard link into a shared cache, which keeps its bytes' "$LINKED" 'echo planted >>one' \
	'planted one; planted src/two; not planted ~/cached; pinfold undo --yes; [[ $(cat one src/two | xargs) == "kept kept" ]]'
ERROR=job-started blocks 'a hard link to a protected name that is too deep for the launch to see' \
	'mkdir -p a/b; touch a/b/.envrc; ln a/b/.envrc one' 'echo planted >>one' 'planted a/b/.envrc'
blocks 'reopening a link into a cache once it is deleted' "$LINKED" \
	'exec 3<one; rm one src/two; echo planted >>/dev/fd/3' 'planted ~/cached'

finish
