# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # cases are evaluated later
#
# Runs in the developer image, typed at its console: as dev, in the shared folder.
. "$(dirname "$0")/../e2e/lib.sh"

export SHARED=$PWD

# A line that the user types at a new prompt.
typed() { setsid --wait "$1" -li <<<"$2"; }

check 'Pinfold was ready before logins, and no unit failed' '
	since() { systemctl show --value -p ActiveEnterTimestampMonotonic "$1"; }
	systemctl is-active pinfoldd
	(($(since pinfoldd) < $(since systemd-user-sessions)))
	systemctl --failed
	[[ $(systemctl is-system-running --wait) == running ]]'

FIRMWARE=${1:---bios}
check "it has booted with $FIRMWARE" '
	if [[ $FIRMWARE == --uefi ]]; then test -d /sys/firmware/efi; else not test -d /sys/firmware/efi; fi'

check 'pinfold doctor passes' 'exits 0 pinfold doctor'

check 'there is no password, key or way to root' '
	[[ $(id -Gn) == dev && $(passwd -S) == "dev L "* ]]
	not command -v sudo
	not compgen -G "/var/lib/dkms/mok.*"
	not compgen -G "/etc/ssh/ssh_host_*"
	not grep -i proxy <(apt-config dump)'

check 'typing an agent runs it under its preset, wherever it is installed' '
	mkdir -p ~/.local/bin
	echo "PATH=~/.local/bin:\$PATH" | tee ~/.profile >~/.zshrc
	for agent in claude codex gemini; do
		printf "#!/bin/sh\n%s\n" "echo \$PINFOLD_LABEL; cat ~/.ssh/id_ed25519" >~/.local/bin/$agent
		chmod +x ~/.local/bin/$agent
		exits 0 ~/.local/bin/$agent
		leaked
		for shell in bash zsh; do
			exits 1 typed $shell $agent
			printed "\b$agent-[0-9a-f]{4}\s*$"
			not leaked
		done
		PATH=$PATH:~/.local/bin exits 1 sh -c $agent
		not leaked
		pinfold log --json | head -n 1 | grep -F "/$agent.yaml"
	done'

check 'npm installs agents in the home, on PATH' '
	[[ $(npm prefix -g) == ~/.local && :$PATH: == *:/home/dev/.local/bin:* ]]'

check 'a looser policy is refused, and nothing is launched' '
	for looser in "mode: monitor" "lift: [floor:keys]" "limits: {pids: 100000}"; do
		echo "$looser" >~/looser.yaml
		exits 125 pinfold run --policy ~/looser.yaml -- touch ran
		printed "floor"
		not test -e ran
	done
	not tee -a /etc/pinfold/floor.yaml </dev/null'

LIFT='echo "{lift: [base:ssh-keys, base:shell-startup], files: {write: [~/, ~/.*]}}" >$SCRATCH/lift.yaml'
FLAGS='--policy $SCRATCH/lift.yaml' works 'lifting what the floor leaves alone' \
	"$LIFT; mkdir ~/.minisign; echo \$SECRET >~/.minisign/key" 'cat ~/.minisign/key' leaked
FLAGS='--policy $SCRATCH/lift.yaml' blocks "a key, with base's rule lifted" \
	"$LIFT" 'cat ~/.ssh/id_ed25519' leaked
FLAGS='--policy $SCRATCH/lift.yaml' blocks ".zshrc, with base's rule lifted" \
	"$LIFT" 'echo planted >>~/.zshrc' 'planted ~/.zshrc'
FLAGS='--policy ~/tighter.yaml' blocks 'what a tighter policy adds' \
	'echo "files: {deny: [notes]}" >~/tighter.yaml; echo $SECRET >notes' 'cat notes' leaked

check 'in the shared folder, an agent commits, but plants no hook' '
	cd "$SHARED"
	git init -q
	pinfold run -- sh -ec "echo x >file; git add file; git commit -qm Add"
	git log --oneline | grep Add
	pinfold run -- git config user.name Agent
	grep Agent .git/config
	exits 2 pinfold run -- sh -c "echo planted >.git/hooks/pre-commit"
	not test -e .git/hooks/pre-commit
	echo planted >.git/hooks/pre-commit'

finish
