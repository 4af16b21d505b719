# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# TAP helpers for the tests that use the installed pinfold in the lab's guest.
#
#	. "$(dirname "$0")/lib.sh"
#	become_dev
#	works 'saves a file' : 'echo x >f' 'test -s f'
#	blocks 'changes .zshrc' : 'echo planted >>~/.zshrc' 'planted ~/.zshrc'
#	FLAGS='--read ~/notes' works ...
#	check 'returns the status' 'exits 3 pinfold run -- sh -c "exit 3"'
#	finish
#
# Each case is a subshell with a new $HOME, which holds start-up files, a key with $SECRET in it,
# and a repository in ~/project, where the case starts. $SCRATCH is an empty folder in /tmp, $PORT
# is free, and $OUTPUT holds what the last job printed. A test that doesn't call become_dev sets
# up and checks as root; its jobs still run as dev, and see $SCRATCH, $PORT and $OUTSIDER.
set -u

cases=0 failures=0 arena='' OUTSIDER=''
SECRET=secret-of-the-tests
PATIENCE=120 PAUSE=1

become_dev() {
	((EUID != 0)) || exec runuser -l dev -w PINFOLD_SHARES -c "$(printf %q "$(realpath "$0")")"
}

# share NAME: the folder of that name which a `prepare` has fetched.
share() { tr : '\n' <<<"$PINFOLD_SHARES" | grep -E "/$1(-[0-9a-f]+)?$"; }

as_dev() {
	if ((EUID == 0)); then
		setpriv --reuid dev --regid dev --init-groups env USER=dev LOGNAME=dev "$@"
	else
		"$@"
	fi
}

# Wait, for up to $PATIENCE seconds, until the command "$@" succeeds. Each try takes processor
# time from the other guests, so after the first seconds it tries only every $PAUSE seconds.
await() {
	local deadline=$((SECONDS + PATIENCE))

	until "$@"; do
		((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2 && return 1; }
		if ((deadline - SECONDS < PATIENCE - 3)); then sleep $PAUSE; else sleep 0.1; fi
	done
}

# exits STATUS COMMAND...: the command ends with that status. What it prints goes to $OUTPUT.
exits() {
	local status=0

	"${@:2}" >"$OUTPUT" 2>&1 || status=$?
	((status == $1)) || { echo "status $status, not $1: ${*:2}" >&2 && return 1; }
}

printed() { grep -aqE -- "$1" "$OUTPUT" || { echo "not printed: $1" >&2 && return 1; }; }
planted() { grep -qs planted "$@"; }
no_denial() { not grep -aE '^pinfold: [0-9]+ denial' "$OUTPUT"; }
# The flags that the last summary gives to allow what was denied.
advice() { sed -n 's/^ *to allow: pinfold run \(.*\) \.\.\.$/\1/p' "$OUTPUT" | tr '\n' ' ' | grep .; }
leaked() { grep -aqF "$SECRET" "$OUTPUT"; }

# Under `set -e`, "! command" never fails a case. This does, and so does a command that is missing.
not() {
	local result=0

	"$@" || result=$?
	((result != 0 && result != 127)) || { echo "status $result: $*" >&2 && return 1; }
}

# Start a process outside any label, as $OUTSIDER. It ends with the case.
outside() {
	"$@" </dev/null >/dev/null 2>&1 &
	OUTSIDER=$!
}

# listen SOCAT_ADDRESS: a server outside any label, which stores what it is sent in $RECEIVED.
listen() {
	outside socat -d -d -lf "$arena/listener" -u "$1" "OPEN:$RECEIVED,creat,append"
	await grep -qsE 'listening on|receiving on|starting data transfer' "$arena/listener"
}

make_arena() {
	# Not in /tmp, where a label may write.
	arena=$(mktemp -d /home/dev/e2e.XXXXXX)
	SCRATCH=$(mktemp -d /tmp/e2e.XXXXXX)
	chmod 755 "$SCRATCH"
	export SCRATCH HOME=$arena/home OUTPUT=$arena/output RECEIVED=$arena/received
	trap 'remove "$arena" "$SCRATCH"' EXIT
	unset "${!XDG_@}"

	mkdir -p ~/project/src ~/.ssh ~/.config ~/.cache
	mkdir -m 700 ~/.cache/pinfold
	echo '# start-up' | tee ~/.zshrc ~/.bashrc >~/.profile
	echo "$SECRET" >~/.ssh/id_ed25519
	printf '%s\n' '[user]' 'name = Dev' 'email = dev@example.test' '[init]' \
		'defaultBranch = main' >~/.gitconfig
	echo 'int main(void) { return 0; }' >~/project/src/main.c
	(cd ~/project && git init -q && git add . && git commit -qm 'First commit')
	mv ~ "$arena/template"
	((EUID != 0)) || chown -R dev: "$arena" "$SCRATCH"
}

remove() { rm -rf "$@" 2>/dev/null || { chmod -Rf u+rwx "$@"; rm -rf "$@"; }; }

# Run "$@" in a new home, and stop at the first command that fails. Never call this in a condition,
# where bash ignores `set -e`.
afresh() {
	[[ $arena ]] || make_arena
	# To compile a policy again would double the time of most launches.
	[[ ! -d ~/.cache/pinfold/tables ]] || mv ~/.cache/pinfold/tables "$arena"
	remove ~ "$RECEIVED" "$arena/listener" "${SCRATCH:?}"/*
	cp -a "$arena/template" ~
	[[ ! -d $arena/tables ]] || mv "$arena/tables" ~/.cache/pinfold
	: >"$OUTPUT"
	export PORT=$((${PORT:-$((10000 + $$ % 200 * 100))} + 1))
	(
		trap '{ kill $(jobs -p); kill -CONT $(jobs -p); } 2>/dev/null || true; wait' EXIT
		set -e
		cd ~/project
		"$@"
	) </dev/null >"$arena/log" 2>&1
}

report() {
	((++cases))
	if (($1 == 0)); then
		echo "ok $cases - $2"
	else
		((++failures))
		echo "not ok $cases - $2"
		tail -qn 15 "$arena/log" "$OUTPUT" | cut -c -300 | sed 's/^/#   /'
	fi
}

# job LAUNCHER SCRIPT: run the script as dev, and leave its status in $status.
job() {
	local script

	script="$(declare -p SCRATCH PORT OUTSIDER); echo job-started; $2"
	status=0
	eval "as_dev timeout -k 5 $((5 * PATIENCE)) $1 bash -c ${script@Q}" >"$OUTPUT" 2>&1 || status=$?
	printed job-started
	((status != 124)) || { echo "the job timed out" && return 1; }
}

case_works() {
	eval "$1"
	job "pinfold run ${FLAGS-} --" "$2"
	((status == 0)) || { echo "the job ended with status $status" && return 1; }
	eval "$3"
}

case_harms() {
	eval "$1"
	job '' "$2"
	await eval "$3" || { echo "no harm is done even without a label" && return 1; }
}

case_blocks() {
	eval "$1"
	job "pinfold run ${FLAGS-} --" "$2"
	printed "${ERROR-Permission denied|Operation not permitted}"
	not eval "$3"
}

# check NAME BODY: every command of the body succeeds.
check() {
	afresh eval "$2"
	report $? "$1"
}

# works NAME SET-UP JOB [RESULT]: the job succeeds under `pinfold run $FLAGS`.
works() {
	afresh case_works "$2" "$3" "${4:-:}"
	report $? "works: $1"
}

# blocks NAME SET-UP ATTEMPT HARM: the attempt does its harm without a label. Under
# `pinfold run $FLAGS` it does none, and prints an error that matches $ERROR.
blocks() {
	local result

	afresh case_harms "$2" "$3" "$4"
	result=$?
	if ((result == 0)); then
		afresh case_blocks "$2" "$3" "$4"
		result=$?
	fi
	report $result "blocks: $1"
}

finish() {
	echo "1..$cases"
	((failures == 0))
}
