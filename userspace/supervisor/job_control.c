// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/job_control.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "supervisor/process_state.h"
#include "supervisor/terminal.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"

#define STOPPED_POLL_US 200000
#define HANDLERS_MS	1000
#define HANDLERS_POLL_US 2000
#define NOTICES_US	25000 /* the kernel holds back a burst's newest notices for less than this */
#define PROCS_BYTES_MAX	(1 << 20)

/*
 * A stopped supervisor can't handle SIGCHLD, so it wouldn't notice if the command alone were
 * continued or killed. This helper process polls the command, and then sends us SIGCONT.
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
		if (!pinfold_process_is_stopped(child))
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

/*
 * Gives the job's SIGTSTP handlers time to finish. An editor under a wrapper script restores the
 * terminal and then stops itself. If it were frozen halfway, it would stop again after fg.
 */
static void await_handlers(const struct pinfold_job_control *job, pid_t child)
{
	char *path __free = pinfold_format("%s/cgroup.procs", job->label->cgroup);
	char *members __free = pinfold_file_read(AT_FDCWD, path, PROCS_BYTES_MAX, NULL);
	uint64_t deadline = pinfold_clock_ms() + HANDLERS_MS;
	pid_t group = getpgid(child);
	char *rest = members, *member;

	while ((member = strsep(&rest, "\n")) && *member) {
		while (pinfold_clock_ms() < deadline && getpgid(atoi(member)) == group &&
		       pinfold_process_may_be_handling_stop(atoi(member))) {
			job->serve(job->data);
			usleep(HANDLERS_POLL_US);
		}
	}
}

/* Whether the job has the terminal, which its shell would take back if the supervisor stopped. */
static bool is_in_foreground(pid_t child, int terminal)
{
	pid_t group = tcgetpgrp(terminal);

	return group > 0 && (group == getpgrp() || group == getpgid(child));
}

void pinfold_job_control_stop(struct pinfold_job_control *job, pid_t child, int number)
{
	int terminal __close = pinfold_terminal_open();
	const char *label_name = job->label->name;
	/* With no terminal, SIGSTOP stops only the command: its own helper may continue it. */
	bool whole = terminal >= 0 || number != SIGSTOP;
	struct pinfold_error err;

	if (whole)
		await_handlers(job, child);
	if (whole && pinfold_control_act(PINFOLD_REQUEST_STOP, label_name, &err)) {
		if (is_in_foreground(child, terminal)) {
			pinfold_warn("can't stop all of %s, so it goes on: %s", label_name,
				     err.text);
			killpg(tcgetpgrp(terminal), SIGCONT);
			kill(child, SIGCONT);
			return;
		}
		pinfold_warn("can't stop all of %s: %s", label_name, err.text);
		whole = false;
	}

	/*
	 * See the results of the last calls now, so that no edit during the stop is taken for one.
	 */
	usleep(NOTICES_US);
	job->serve(job->data);
	pinfold_grants_pause(job->grants, true);
	stop_supervisor(child, number, &job->waker);
	pinfold_grants_pause(job->grants, false);

	/* The label is gone if its command was killed meanwhile. */
	job->left_stopped = whole &&
			    pinfold_control_act(PINFOLD_REQUEST_RESUME, label_name, &err) &&
			    err.code != ENOENT;
	if (job->left_stopped)
		pinfold_warn("%s stays stopped for now: %s", label_name, err.text);
}
