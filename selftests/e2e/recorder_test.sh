#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each owner's recorder: what it can reach, what its death loses, and whom it can hold up.
# timeout: 900
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/daemon.sh"

exec 9>&1 # for figures

as_other() { setpriv --reuid other --regid other --init-groups env -C /tmp HOME=/home/other "$@"; }
count() { pinfold log "$1" --json | grep -c "$2"; }

# Another user launches, and reads the denial from the log. Prints how many ms that took.
others_turn() {
	local began=${EPOCHREALTIME/./}

	as_other bash -c 'pinfold run -- touch ~/.zshrc; pinfold log --json' >"$OUTPUT" 2>&1
	printed '"verdict":"deny","rule":"base:shell-startup"' && printed '"op":"end"' &&
		echo $(((${EPOCHREALTIME/./} - began) / 1000))
}

# As many patterns as a request can hold, each of which is slow to match against a long path.
costly_rulebook() {
	jq -cn '("/**/*" + "a" * 120 + "b") as $slow |
		[{name: "costly", kind: "deny", reason: "no", paths: [range(30000) | $slow]}]'
}

trial 'killing the recorder loses and repeats no record, and no alert' '
	hold killed
	echo "$(writes 2000)" >"$SCRATCH/killed.in"
	for own in /var/log/pinfold /run/pinfold ~/.cache/pinfold/tables; do
		pid=$(recorder_of 1000)
		kill -9 "$pid"
		not tell killed "$(writes 100); : <$own"
		pinfold log killed >/dev/null
		not kill -0 "$pid"
	done
	release killed
	whole killed
	not logged killed ".op == \"gap\""
	[[ $(count killed /noise\") == 2300 && $(count killed pinfold-attempts) == 1 ]]'

trial 'a costly rulebook and a flood of long paths hold up only their owner' '
	others_turn
	alone=$(others_turn)
	long=$(printf %0255d/ {1..15} | tr 0-9 a)
	as_dev mkdir -p ~/.ssh/"$long"
	hold costly
	rulebook=/run/pinfold/labels/1000.costly/rulebook.1
	mv $rulebook "$SCRATCH"
	costly_rulebook >$rulebook
	kill -9 "$(recorder_of 1000)"
	not tell costly "for i in {1..200}; do : >~/.ssh/$long\$i; done 2>/dev/null"
	pid=$(await recorder_of 1000)
	await eval "((\$(ps -o cputimes= $pid) >= 2))"
	beside=$(others_turn)
	[[ $(ps -o state= "$pid") == R ]]
	kill -STOP "$pid"
	stopped=$(others_turn)
	not grep "/200\"" /var/log/pinfold/1000/costly.jsonl
	echo "# a launch and its log: $alone ms alone, $beside ms beside a busy recorder," \
		"$stopped ms beside a stopped one" >&9
	((beside < 10 * alone && stopped < 10 * alone))
	mv "$SCRATCH/rulebook.1" $rulebook
	kill -9 "$pid"
	release costly
	whole costly
	[[ $(count costly "\"op\":\"create\".*/aaa") == 200 ]]'

trial 'requests that wait for a stopped recorder hold up no other, and take one thread' '
	hold waited
	pid=$(recorder_of 1000)
	kill -STOP "$pid"
	tell waited "$(writes 1)"
	id=$(shows waited .id)
	as_dev python3 "$(dirname "$0")/rude_client.py" syncs waited "$id" 40
	python3 "$(dirname "$0")/rude_client.py" syncs waited "$id" 40
	as_dev timeout 20 pinfold freeze waited
	timeout 20 pinfold thaw waited
	(($(ps -o nlwp= "$(daemon_pid)") < 12))
	kill -CONT "$pid"
	release waited
	whole waited'

trial "after a restart, a log stays open for the supervisor of a command that has exited" '
	hold last
	kill -STOP $RUNNER
	command=$(shows last .pid)
	echo exit >"$SCRATCH/last.in"
	await grep -q "^State:.Z" "/proc/$command/status"
	systemctl restart pinfoldd
	sleep 3
	not logged last ".op == \"end\""
	kill -CONT $RUNNER
	wait $RUNNER
	whole last'

trial 'a recorder confines itself, and is replaced along with its folder' '
	pid=$(recorder_of 1000 || { as_dev pinfold run -- true && recorder_of 1000; })
	grep -E "^Max processes +0 +0 " "/proc/$pid/limits"
	filters() { awk "/^Seccomp_filters/ { print \$2 }" "/proc/$1/status"; }
	(($(filters "$pid") > $(filters "$(daemon_pid)")))
	mount -t tmpfs other /var/log/pinfold/1000
	as_dev pinfold run --name moved -- true
	whole moved
	[[ $(recorder_of 1000) != "$pid" ]]
	umount -l /var/log/pinfold/1000
	as_dev pinfold run --name back -- true
	whole back'

trial 'a client and a loader of different versions say so at once' '
	as_dev python3 "$(dirname "$0")/rude_client.py" refused_early
	systemctl stop pinfoldd
	rm -f /run/pinfold/control
	outside python3 "$(dirname "$0")/other_loader.py" /run/pinfold/control
	await test -S /run/pinfold/control
	exits 1 timeout 20 pinfold status
	printed "different versions"
	kill $OUTSIDER'

# Until the end of the case, the loader starts stand_in_recorder.py as the other user's recorder.
stand_in() {
	local real=/usr/libexec/pinfold/pinfold-recorder

	cp $real "$(dirname "$0")/stand_in_recorder.py" "$SCRATCH"
	printf '%s\n' '#!/bin/sh' "[ \$1 = $(id -u other) ] || exec $SCRATCH/pinfold-recorder \$1" \
		"exec python3 $SCRATCH/stand_in_recorder.py $SCRATCH >>$SCRATCH/report 2>&1" |
		install /dev/stdin "$SCRATCH/chooser"
	mkdir -p "/var/log/pinfold/$(id -u other)" # so that the new loader starts it, to prune
	install -o pinfold /dev/null "$SCRATCH/report"
	by_hand unshare -m sh -c "mount --bind $SCRATCH/chooser $real && exec pinfoldd"
}

trial "a recorder has no capabilities, and can't reach another owner's labels, logs or recorder" '
	hold private
	stand_in
	pid=$(await recorder_of 1000)
	pinfold log private
	[[ $(grep -cE "^(Cap(Inh|Prm|Eff|Amb):\s0+|NoNewPrivs:\s1)$" "/proc/$pid/status") == 5 ]]
	echo "$(shows private .id) $pid" >"$SCRATCH/target.new"
	mv "$SCRATCH/target.new" "$SCRATCH/target"
	await grep -qE "^(done|.*Error)" "$SCRATCH/report"
	cat "$SCRATCH/report"
	grep -qx done "$SCRATCH/report"
	shows private "(.frozen or .cut) == false"
	[[ $(recorder_of 1000) == "$pid" ]]
	release private
	whole private
	not logged private ".op == \"alert\""'

trial 'the logs of a user who has no label are pruned, even if root wrote them' '
	logs=/var/log/pinfold/4242
	mkdir -m 700 $logs
	touch -d "100 days ago" $logs/old.jsonl{,.1}
	touch -d "10 days ago" $logs/recent.jsonl
	systemctl restart pinfoldd
	await test ! -e $logs/old.jsonl
	[[ $(ls $logs) == recent.jsonl ]]
	await not recorder_of 4242
	rm -r $logs'

finish
