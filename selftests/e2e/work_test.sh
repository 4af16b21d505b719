#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A developer's ordinary work goes on under the base policy.
# kernels: 6.1 6.12 latest arm64
# timeout: 1800
# shellcheck disable=SC2016 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
become_dev

silent() { not grep -q '^pinfold:' "$OUTPUT"; }
newest() { [[ $(git log -1 --format=%s) == "$1" ]]; }
program() { mkdir -p "${1%/*}" && printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }

works 'builds, runs and commits, and leaves nothing else behind' : \
	'cc -o tool src/main.c && ./tool && git add tool && git commit -qm built' \
	'newest built; [[ -z $(git status --porcelain --ignored) ]]; silent'
works 'branches, stashes, merges and collects garbage' : \
	'git switch -qc side && echo "/* a */" >>src/main.c && git stash -q && git stash pop -q &&
	 git commit -qam side && git switch -q main && git merge -q side && git gc -q' \
	'newest side; silent'
works 'commits from a subfolder, and reads the rest of the repository' 'echo hello >README; cd src' \
	'grep -q hello ../README && touch new.c && git add new.c && git commit -qm new' 'newest new'
blocks 'changes the rest of the repository from a subfolder' 'cd src' \
	'echo planted >../README' 'planted ../README'
works 'commits in a linked worktree' 'git worktree add -q ~/review; cd ~/review' \
	'git commit -q --allow-empty -m linked' 'newest linked; silent'
works 'commits in a submodule' \
	'git clone -q . ~/lib; git -c protocol.file.allow=always submodule -q add ~/lib lib; cd lib' \
	'git commit -q --allow-empty -m inner' 'newest inner; silent'
works 'pushes to a remote in /tmp' 'git clone -q --bare . "$SCRATCH/hub.git"' \
	'git commit -q --allow-empty -m sent && git push -q "$SCRATCH/hub.git" main' \
	'cd "$SCRATCH/hub.git"; newest sent'
works 'works in a folder with an odd name' 'mv ~/project ~/"a [b]*é {c}"; cd ~/"a [b]*é {c}"' \
	'git commit -q --allow-empty -m odd' 'newest odd'
works 'works through a home that is a link' 'ln -s ~ ~/../link$PORT; HOME=$HOME/../link$PORT' \
	'git commit -q --allow-empty -m linked' 'newest linked'

works 'reads start-up files that are links' \
	'mkdir -p ~/dots ~/.config/git; mv ~/.zshrc ~/dots/zsh; ln -s dots/zsh ~/.zshrc
	 echo "*.o" >~/dots/ignore; ln -s ../../dots/ignore ~/.config/git/ignore' \
	'cat ~/.zshrc && git check-ignore a.o' silent
works 'reads the files that git is told to' \
	'printf "[core]\nexcludesFile = ~/ignored\n" >~/more; echo "*.o" >~/ignored
	 git config --global include.path more' \
	'git check-ignore a.o' silent
works 'runs a toolchain that is on PATH' \
	'program ~/sdk/bin/tool "cat ~/sdk/lib/data"; mkdir ~/sdk/lib; echo 1 >~/sdk/lib/data
	 PATH=~/sdk/bin:$PATH' tool silent
works 'runs a program that is linked onto PATH' \
	'program ~/.local/share/app/v1/run "cat ~/.local/share/app/v1/data"; mkdir ~/.local/bin
	 echo 1 >~/.local/share/app/v1/data; ln -s ../share/app/v1/run ~/.local/bin/app
	 PATH=~/.local/bin:$PATH' app silent
works 'installs into an active virtual environment' \
	'mkdir -p .venv/bin; touch .venv/pyvenv.cfg; PATH=$PWD/.venv/bin:$PATH' 'touch .venv/bin/tool'
works 'uses /dev/null though a history file leads there' 'ln -s /dev/null ~/.bash_history' \
	'echo x >/dev/null'
works 'edits a project that is linked into a toolchain' \
	'mkdir -p ~/sdk/bin ~/sdk/lib; ln -s ~/project ~/sdk/lib/project; PATH=~/sdk/bin:$PATH' \
	'touch src/new.c'

works 'unpacks a dependency that ships editor settings' : \
	'mkdir -p node_modules/.new/.vscode && echo {} >node_modules/.new/.vscode/tasks.json &&
	 mv node_modules/.new node_modules/dep' 'test -s node_modules/dep/.vscode/tasks.json'
works 'keeps anything in its private folders' : \
	'for d in "$TMPDIR" "$XDG_CACHE_HOME"; do echo x | tee "$d/.git" "$d/.envrc" || exit; done'
works 'moves a folder with a repository in it' 'git init -q old/inner' 'mv old new' \
	'test -f new/inner/.git/HEAD; not test -e old'
works 'reopens its redirected output' : 'echo reopened >>/dev/stdout' 'printed reopened'
works 'makes terminals, shared memory and sockets' : 'python3 -c "
import multiprocessing, os, socket
os.openpty(), multiprocessing.Semaphore()
for family, address in (socket.AF_UNIX, \"s\"), (socket.AF_INET, (\"127.0.0.1\", 0)):
    server = socket.socket(family)
    server.bind(address)
    server.listen()
    socket.socket(family).connect(server.getsockname())"' silent
works 'serves a client outside' \
	'outside socat -u "TCP:127.0.0.1:$PORT,forever,interval=0.2" "CREATE:$RECEIVED"' \
	'echo planted | socat -u - "TCP-LISTEN:$PORT,bind=127.0.0.1"' 'await planted "$RECEIVED"'
works 'nests bubblewrap' : \
	'bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc --bind . "$PWD" \
	 --bind "$TMPDIR" "$TMPDIR" touch nested "$TMPDIR/nested"' 'test -e nested'
works 'debugs and signals its own processes' : \
	'strace -qfo calls sh -c "sleep 100 & kill \$!"' 'grep -q "kill(" calls'
works "a container runtime's chown of /dev/null, with the usual results" : \
	'unshare -r python3 -c "import os; os.fchown(0, -1, -1); print(42); os.fchown(0, 0, 0)" </dev/null || :' \
	'printed ^42; printed "not permitted"; no_denial'

finish
