# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the tests of the loader and the recorder, which set up and check as root. Source it after lib.sh.

# hold LABEL [FLAG]...: start dev's shell in a label, as $RUNNER. It runs what `tell` gives it.
hold() {
	mkfifo -m 666 "$SCRATCH/$1.in"
	setpriv --reuid dev --regid dev --init-groups pinfold run --name "$1" "${@:2}" -- \
		bash -s <>"$SCRATCH/$1.in" >"$SCRATCH/$1.out" 2>&1 &
	export RUNNER=$!
	tell "$1" :
}

# tell LABEL SCRIPT: have that shell run the script, and return its status.
tell() {
	rm -f "$SCRATCH/$1.status"
	timeout 120 tee "$SCRATCH/$1.in" <<<"{ $2"$'\n'"}; echo \$? >$SCRATCH/$1.status" || exit
	await test -s "$SCRATCH/$1.status" || await test -s "$SCRATCH/$1.status" || exit
	tail -n 3 "$SCRATCH/$1.out"
	return "$(<"$SCRATCH/$1.status")"
}

# release LABEL: end that shell, and wait until its label is gone.
release() {
	echo exit 1<>"$SCRATCH/$1.in"
	await gone "$1"
}

# shows LABEL FILTER: the label's status satisfies the jq filter.
shows() { pinfold status --json | jq -e --arg name "$1" ".[] | select(.label == \$name) | $2"; }
gone() { pinfold status --json | jq -e --arg name "$1" 'all(.label != $name)'; }
cgroup_of() { shows "$1" .cgroup | tr -d '"'; }

# logged LABEL FILTER: a record satisfies the jq filter.
logged() { pinfold log "$1" --json | jq -se "any($2)"; }

# whole LABEL: the log runs from start to end, and has each event once or counts it in a gap.
whole() {
	pinfold log "$1" --json | jq -se '.[0].op == "start" and .[-1].op == "end" and
		([foreach .[1:][] as $r (0; . + ($r.count // 1))] == [.[1:][].seq])'
}

daemon_pid() { systemctl show --value -p MainPID pinfoldd; }
recorder_of() { pgrep -u pinfold -f "pinfold-recorder $1\$"; }

# by_hand COMMAND: replace the service, until the end of the case.
by_hand() {
	systemctl stop pinfoldd
	outside "$@"
	await pinfold status
}

# A script that makes $1 records at little cost, in the folder $2 of $TMPDIR, where nothing is kept.
writes() { echo "for ((i = 0; i < $1; i++)); do : >\$TMPDIR/${2-.}/noise; done"; }

# Like check, but leaves the loader running and no label behind, whatever the case did.
trial() {
	check "$@"
	systemctl kill -s CONT pinfoldd 2>/dev/null
	systemctl start pinfoldd
	pinfold status --json | jq -r '.[] | if .kind == "run" then "kill" else "unload" end +
		" \(.uid)/\(.label)"' | xargs -rL1 pinfold
}
