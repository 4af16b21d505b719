#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# While a run's job is stopped, nothing in its label runs. That is no freeze, and lifts none.
# timeout: 600
# shellcheck disable=SC2016 # cases are evaluated later
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/window.sh"
. "$(dirname "$0")/daemon.sh"

# start LABEL: a job as a terminal's shell makes it, with a process that has left its session.
start() {
	# The ticks must go on without a supervisor.
	echo "files: {disposable: [ticks]}" >~/ticks.yaml
	set -m
	hold "$1" --policy ~/ticks.yaml
	set +m
	# A stopped job would never see the usual SIGTERM.
	trap 'kill -KILL $RUNNER 2>/dev/null || true; wait' EXIT
	tell "$1" "(setsid sh -c 'while :; do echo >>ticks; sleep 0.05; done' &)"
	await test -s ticks
}

is_stopped() { [[ $(ps -o state= -p "$1") == T ]]; }
stop() { kill -TSTP -- "-$RUNNER" && await is_stopped "$RUNNER"; }
resume() { kill -CONT -- "-$RUNNER" && await not is_stopped "$RUNNER"; }
ticks() { rm -f ticks && await test -s ticks; }
stands_still() { rm -f ticks && sleep 1 && test ! -e ticks; }

trial 'the whole label stops and goes on with its job, silently' '
	start job
	for _ in 1 2; do
		stop
		stands_still
		exits 0 pinfold status
		printed "^job .* stopped "
		resume
		ticks
	done
	release job
	test ! -s "$SCRATCH/job.out"
	not logged job ".op == \"freeze\" or .op == \"thaw\""'

trial 'a process of the job finishes its own handling of the stop first' '
	start tidy
	cat >editor.py <<-END
		import os, signal, time
		def leave(*_):
		    time.sleep(0.2)
		    open("tidied", "w").close()
		    os.kill(os.getpid(), signal.SIGSTOP)
		signal.signal(signal.SIGTSTP, leave)
		open("ready", "w").close()
		time.sleep(500)
	END
	tell tidy "python3 editor.py &"
	await test -e ready
	stop
	test -e tidied
	stands_still'

trial 'fg lifts no freeze, and thaw no stop, even after a restart of the daemon' '
	start both
	stop
	pinfold freeze both
	pinfold thaw both
	stands_still
	pinfold freeze both
	kill -9 "$(daemon_pid)"
	await shows both ".stopped and .frozen"
	resume
	await grep -q "both is frozen" "$SCRATCH/both.out"
	stands_still
	shows both ".frozen and (.stopped | not)"
	pinfold thaw both
	ticks'

trial 'a freeze from before the stop outlasts it' '
	start early
	command=$(shows early .pid)
	kill -STOP $RUNNER
	kill -TSTP "$command"
	await is_stopped "$command"
	pinfold freeze early
	kill -CONT $RUNNER
	await shows early ".stopped and .frozen"
	await is_stopped $RUNNER
	resume
	await shows early ".frozen and (.stopped | not)"
	stands_still'

trial 'with no terminal, one process of a label can stop and continue the command' '
	as_dev timeout 60 pinfold run -- sh -c "(sleep 1; kill -CONT \$\$) & kill -STOP \$\$"'

trial 'a label goes on when its stopped pinfold is killed' '
	for restart in : "systemctl restart pinfoldd"; do
		start killed
		tell killed "trap \"\" HUP"
		stop
		stands_still
		$restart
		kill -9 $RUNNER
		ticks
		tell killed :
		release killed
		rm "$SCRATCH"/killed.*
	done'

trial 'a job that goes on without the daemon is joined by its label once the daemon is back' '
	start alone
	stop
	systemctl stop pinfoldd
	resume
	await grep -q "stays stopped.*systemctl start pinfoldd" "$SCRATCH/alone.out"
	systemctl start pinfoldd
	ticks
	not grep frozen "$SCRATCH/alone.out"'

trial 'without the daemon, Ctrl-Z leaves the terminal with the job' '
	open "exec bash --norc"
	enter "pinfold run -- sh -c \"echo started; exec sed s/^/got:/\""; await is_shown ^started
	systemctl stop pinfoldd
	tmux send-keys C-z; await is_shown "so it goes on"
	enter hello; await is_shown "^got:hello"
	not is_shown Stopped'

finish
