// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/job.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "supervisor/grants.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"

#define STOPPED_POLL_US 200000
#define HANDLERS_MS	1000
#define HANDLERS_POLL_US 10000
#define PROC_FILE_MAX	(1 << 20)

/*
 * Only its parent is told when a process goes on or is killed, and a stopped parent
 * hears nothing. This process watches, for when that is done to the child alone.
 */
static pid_t start_waker(pid_t child)
{
	pid_t supervisor = getpid(), pid = fork();

	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
	close_range(0, ~0U, 0);
	setpgid(0, 0);
	while (getppid() == supervisor) {
		usleep(STOPPED_POLL_US);
		if (!pinfold_child_is_stopped(child))
			kill(supervisor, SIGCONT);
	}
	_exit(EXIT_SUCCESS);
}

static void stop_supervisor(pid_t child, int number, pid_t *waker)
{
	sigset_t one;

	*waker = start_waker(child);
	sigemptyset(&one);
	sigaddset(&one, number);
	signal(number, SIG_DFL);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	sigprocmask(SIG_BLOCK, &one, NULL);

	if (*waker > 0) {
		kill(*waker, SIGKILL);
		waitpid(*waker, NULL, 0);
	}
}

static bool may_be_handling_stop(pid_t pid)
{
	char *path __free = pinfold_format("/proc/%d/status", pid);
	char *text __free = pinfold_file_read(AT_FDCWD, path, PROC_FILE_MAX, NULL);
	unsigned long long caught;
	char state;

	if (!text || sscanf(strstr(text, "\nState:") ?: "", " State: %c", &state) != 1 ||
	    sscanf(strstr(text, "\nSigCgt:") ?: "", " SigCgt: %llx", &caught) != 1)
		return false;
	return state == 'R' || (!strchr("TtZ", state) && caught & 1ULL << (SIGTSTP - 1));
}

/*
 * An editor beneath a wrapper script restores the terminal and then stops itself. If it were
 * frozen halfway, it would do so after fg.
 */
static void await_handlers(const struct pinfold_run *run)
{
	char *path __free = pinfold_format("%s/cgroup.procs", run->label.cgroup);
	char *members __free = pinfold_file_read(AT_FDCWD, path, PROC_FILE_MAX, NULL);
	uint64_t deadline = pinfold_clock_ms() + HANDLERS_MS;
	pid_t group = getpgid(run->child.pid);
	char *rest = members, *member;

	while ((member = strsep(&rest, "\n")) && *member)
		while (pinfold_clock_ms() < deadline && getpgid(atoi(member)) == group &&
		       may_be_handling_stop(atoi(member)))
			usleep(HANDLERS_POLL_US);
}

/* Whether the job has the terminal, which its shell would take back if the supervisor stopped. */
static bool is_in_foreground(const struct pinfold_child *child, int terminal)
{
	pid_t group = tcgetpgrp(terminal);

	return group > 0 && (group == getpgrp() || group == getpgid(child->pid));
}

void pinfold_job_stop(struct pinfold_run *run, int number, pid_t *waker)
{
	int terminal __close = pinfold_child_open_terminal();
	struct pinfold_child *child = &run->child;
	const char *label = run->label.name;
	/* With no terminal, SIGSTOP is for one process, and another in the label may continue it. */
	bool whole = terminal >= 0 || number != SIGSTOP;
	struct pinfold_error err;

	if (whole)
		await_handlers(run);
	if (whole && pinfold_control_act(PINFOLD_REQUEST_STOP, label, &err)) {
		if (is_in_foreground(child, terminal)) {
			pinfold_warn("can't stop all of %s, so it goes on: %s", label, err.text);
			killpg(tcgetpgrp(terminal), SIGCONT);
			kill(child->pid, SIGCONT);
			return;
		}
		pinfold_warn("can't stop all of %s: %s", label, err.text);
		whole = false;
	}

	pinfold_grants_pause(run->grants, true);
	stop_supervisor(child->pid, number, waker);
	pinfold_grants_pause(run->grants, false);

	/* The label is gone if its command was killed meanwhile. */
	child->left_stopped = whole && pinfold_control_act(PINFOLD_REQUEST_RESUME, label, &err) &&
			      err.code != ENOENT;
	if (child->left_stopped)
		pinfold_warn("%s stays stopped for now: %s", label, err.text);
}
