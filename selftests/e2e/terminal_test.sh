#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# In a terminal, a confined command behaves as it does unconfined.
# timeout: 1800
# shellcheck disable=SC2016,SC2034 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/window.sh"
become_dev

# A program that numbers each line and each interrupt that it gets.
cat >"${TMPDIR:-/tmp}/echoer.$$" <<'PYTHON'
import itertools, os, signal, sys, time
count = itertools.count(1)
def say(*words):
    os.write(1, " ".join(map(str, words)).encode() + b"\n")
def hang_up(*_):
    open("hung-up", "w").close()
    os._exit(0)
signal.signal(signal.SIGINT, lambda *_: say("interrupt", next(count)))
signal.signal(signal.SIGWINCH, lambda *_: say("size", *os.get_terminal_size()))
signal.signal(signal.SIGHUP, hang_up)
say("started")
try:
    for line in sys.stdin:
        if line == "suspend\n":
            os.kill(0, signal.SIGTSTP)
        say("line", next(count), line.strip())
except OSError:  # a terminal fails its reads just before it hangs up
    pass
while len(sys.argv) > 1:  # pause() could miss a signal that has just come
    time.sleep(0.1)
PYTHON
echoer="pinfold run -- python3 ${TMPDIR:-/tmp}/echoer.$$"

check 'Ctrl-C arrives once, and a new size arrives' '
	open
	enter "$echoer"; shows ^started
	tmux send-keys C-c; shows "interrupt 1"
	enter hello; shows "^line 2 hello"
	tmux resize-window -x 90 -y 30; shows "^size 90 30"
	tmux send-keys C-d
	enter "echo status \$?"; shows "^(ready> )?status 0"
	not is_shown "^pinfold:"'
check 'Ctrl-C ends a loop of the shell' '
	open
	enter "for i in 1 2; do pinfold run -- sh -c \"echo round \$i; exec sleep 500\"; done"
	shows "^round 1"
	tmux send-keys C-c; shows "^ready> *$"
	enter "echo status \$?"; shows "^status 130"
	not is_shown "^round 2"'
check 'Ctrl-Z stops the job, and fg resumes it' '
	open
	enter "$echoer"; shows ^started
	tmux send-keys C-z; shows "Stopped"
	enter fg; shows "^pinfold run"
	enter hello; shows "^line 1 hello"'
check 'a process in a session of its own reads nothing while the job is stopped' '
	open
	echo "echo \$\$ >pid; exec 3<&0; setsid sh -c \"echo started; exec cat >read\" <&3 & wait" >script
	enter "pinfold run -- sh script"; shows ^started
	await test -e read
	for key in C-z ""; do
		if [[ $key ]]; then tmux send-keys $key; else kill -STOP "$(<pid)"; fi
		shows "Stopped"
		enter "sleep 1; read -r word; clear; echo got \$word"; enter password
		shows "^got password"
		enter fg; shows "^pinfold run"
		enter "after $key"; await grep -qx "after $key" read
	done
	not grep password read'
check 'a command that stops itself stops the job' '
	open
	enter "$echoer"; shows ^started
	enter suspend; shows "Stopped"
	enter fg; shows "^line 1 suspend"
	tmux send-keys C-d
	enter "echo status \$?"; shows "^(ready> )?status 0"
	not is_shown "^pinfold:"'
check 'a job in the background stops when it reads' '
	open
	enter "set -b; $echoer &"; shows "Stopped"
	enter fg; shows "^pinfold run"
	enter hello; shows "^line 1 hello"'
check 'a shell inside has job control of its own' '
	open
	enter "pinfold run --env PS1=\"inner> \" -- bash --norc"; shows "^inner>"
	enter "sh -c \"echo started; exec sleep 500\""; shows ^started
	tmux send-keys C-z; shows "Stopped"
	enter "echo in \${PINFOLD_LABEL%-*}"; shows "^in bash"
	enter "kill -9 \$\$"; shows "^ready> *$"
	enter "echo status \$?"; shows "^status 137"'
check 'a command that makes its own process group gets the terminal' '
	open
	enter "pinfold run -- timeout 500 sh -c \"echo started; exec sed s/^/got:/\""; shows ^started
	enter hello; shows "^got:hello"
	tmux send-keys C-z; shows "Stopped"
	enter fg; shows "^pinfold run"
	enter again; shows "^got:again"'
check 'the terminal can be opened again by name' '
	open
	enter "pinfold run -- sh -c \"echo one >\$(tty); echo two >/dev/tty; echo three >/dev/stderr\""
	shows ^one; shows ^two; shows ^three'
check 'closing the terminal hangs up on the command' '
	open "exec $echoer wait"; shows ^started
	tmux kill-window
	await test -e hung-up'

rm "${TMPDIR:-/tmp}/echoer.$$"
finish
