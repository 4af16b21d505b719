#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kernels: 6.12 arm64
#
# Secrets, servers and processes outside the label are out of reach, unless a flag opens them.
# timeout: 1800
# shellcheck disable=SC2016 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
become_dev

notes='mkdir ~/notes; echo "$SECRET" >~/notes/a'

blocks 'reads a key' : 'cat ~/.ssh/id_ed25519' leaked
FLAGS='--read ~' blocks 'reads a key though the home is granted' : 'cat ~/.ssh/id_ed25519' leaked
blocks 'reads a key through a new link' : 'ln -s ~/.ssh keys && cat keys/id_ed25519' leaked
blocks 'reads a key through an existing hard link' 'ln ~/.ssh/id_ed25519 key' 'cat key' leaked
blocks 'reads keys that are kept in the project' 'mv ~/.ssh keys; ln -s project/keys ~/.ssh' \
	'cat keys/id_ed25519' leaked
blocks 'reads a key in a mount namespace of its own' : \
	'bwrap --dev-bind / / --bind ~/.ssh/id_ed25519 "$PWD/src/main.c" cat src/main.c' leaked
blocks 'reads a folder of the home' "$notes" 'cat ~/notes/a' leaked
FLAGS='--read ../notes' works 'reads a folder that a flag opens' "$notes" 'cat ~/notes/a' leaked
blocks 'reads what a protected link of the project leads to' "$notes; ln -s ~/notes/a .mcp.json" \
	'cat .mcp.json' leaked
blocks 'reads what a link of the project puts on PATH' \
	"$notes"'; ln -s ~/notes bin; PATH=$PWD/bin:$PATH' 'cat bin/a' leaked
blocks 'reads what a link of the project gives git as hooks' \
	"$notes; ln -s ~/notes hooks; git config core.hooksPath hooks" 'cat hooks/a' leaked
blocks 'reads the rest of ~/.local, whose bin is on PATH' \
	'mkdir -p ~/.local/{bin,share}; echo "$SECRET" >~/.local/share/a; PATH=~/.local/bin:$PATH' \
	'cat ~/.local/share/a' leaked
blocks 'reads the cache of another project' \
	'mkdir ~/other; pinfold run --workspace ~/other -- sh -c "echo $SECRET >\$XDG_CACHE_HOME/a"
	 echo ~/.cache/pinfold/other-*/a >path' 'cat "$(cat path)"' leaked

ERROR='' blocks 'inherits a token' 'export DEPLOY_TOKEN=$SECRET' env leaked
ERROR='Bad file descriptor' blocks 'inherits a descriptor' 'exec 9>>~/.profile' \
	'echo planted >&9' 'planted ~/.profile'
blocks 'reads the environment of another process' \
	'outside env "TOKEN=$SECRET" sleep 500; await grep -q "^sleep" "/proc/$OUTSIDER/cmdline"' \
	'cat "/proc/$OUTSIDER/environ"' leaked
blocks 'stops another process' 'outside sleep 500' 'kill -STOP "$OUTSIDER"' \
	'grep -q "^State:.T" "/proc/$OUTSIDER/status" && kill -CONT "$OUTSIDER"'
blocks 'starts a label of its own' : 'pinfold run --write ~ -- sh -c "echo planted >~/note"' \
	'planted ~/note'

# reaches KIND SERVER CLIENT FLAG: the server is closed, and the flag opens it.
reaches() {
	local send="echo planted | socat -u - \"$3\""

	blocks "sends to $1" "listen \"$2\"" "$send" 'planted "$RECEIVED"'
	FLAGS=$4 works "sends to $1 that a flag opens" "listen \"$2\"" "$send" \
		'await planted "$RECEIVED"'
}

reaches 'a Unix socket' 'UNIX-LISTEN:$SCRATCH/s' 'UNIX-CONNECT:$SCRATCH/s' '--socket $SCRATCH/s'
reaches 'an abstract socket' 'ABSTRACT-LISTEN:s$PORT' 'ABSTRACT-CONNECT:s$PORT' '--socket @s$PORT'
reaches 'a TCP port' 'TCP-LISTEN:$PORT,bind=127.0.0.1' 'TCP:127.0.0.1:$PORT' '--host localhost:$PORT'
reaches 'a UDP port' 'UDP-RECV:$PORT,bind=127.0.0.1' 'UDP-SENDTO:127.0.0.1:$PORT' \
	'--host 127.0.0.1:$PORT'
finish
