// SPDX-License-Identifier: GPL-2.0-only
#include "launch/child.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <uapi/pinfold.h>

#include "launch/run.h"
#include "util/alloc.h"
#include "util/file.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND	127

void pinfold_child_init(struct pinfold_child *child)
{
	const struct sigaction waited_for = { .sa_handler = SIG_DFL };
	int fd;

	*child = (struct pinfold_child){ .gate = -1 };
	child->interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
	sigprocmask(SIG_SETMASK, NULL, &child->mask);
	sigaction(SIGCHLD, &waited_for, &child->on_child);
	getrlimit(RLIMIT_NOFILE, &child->files);

	/* No descriptor of Pinfold's may take the place of a closed standard stream. */
	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

static int keep_only(int gate)
{
	if (dup2(gate, STDERR_FILENO + 1) < 0 || close_range(STDERR_FILENO + 2, ~0U, 0))
		return -1;
	return STDERR_FILENO + 1;
}

static int become_command(const struct pinfold_child *child, int gate,
			  const struct pinfold_strv *argv, const struct pinfold_strv *env)
{
	char label[PINFOLD_NAME_MAX] = "";
	int status;

	/* If the supervisor fails or dies before the label is in place, this reads nothing. */
	gate = keep_only(gate);
	if (gate >= 0 && TEMP_FAILURE_RETRY(read(gate, label, sizeof(label) - 1)) <= 0)
		return PINFOLD_EXIT_FAILED;

	environ = env->items;
	if (gate < 0 || close(gate) || setenv(PINFOLD_LABEL_VARIABLE, label, 1) ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || setrlimit(RLIMIT_NOFILE, &child->files) ||
	    sigaction(SIGCHLD, &child->on_child, NULL) ||
	    sigprocmask(SIG_SETMASK, &child->mask, NULL)) {
		pinfold_warn("can't prepare to run %s: %m", argv->items[0]);
		return PINFOLD_EXIT_FAILED;
	}

	execvp(argv->items[0], argv->items);
	status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	pinfold_warn("can't run %s: %m", argv->items[0]);
	return status;
}

int pinfold_child_fork(struct pinfold_child *child, const struct pinfold_strv *argv,
		       const struct pinfold_strv *env, struct pinfold_error *err)
{
	sigset_t all;
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return pinfold_error_errno(err, "can't make a socket pair");
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);

	pid = fork();
	if (!pid) {
		close(ends[1]);
		_exit(become_command(child, ends[0], argv, env));
	}
	pinfold_closep(&ends[0]);
	child->gate = ends[1];
	if (pid < 0)
		return pinfold_error_errno(err, "can't start a process");
	child->pid = pid;
	return 0;
}

void pinfold_child_release(struct pinfold_child *child, const char *label)
{
	int null __close = open("/dev/null", O_RDWR | O_CLOEXEC);

	/* A pipeline must see the command close its ends, so the supervisor holds neither. */
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	send(child->gate, label, strlen(label), MSG_NOSIGNAL);
	pinfold_closep(&child->gate);
}

void pinfold_child_end(struct pinfold_child *child)
{
	pinfold_closep(&child->gate);
	if (!child->pid)
		return;
	kill(child->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(child->pid, &child->status, 0));
	child->pid = 0;
}

bool pinfold_child_is_stopped(pid_t pid)
{
	char *path __free = pinfold_format("/proc/%d/stat", pid);
	char *stat __free = pinfold_file_read(AT_FDCWD, path, 4096, NULL);
	const char *name_end = stat ? strrchr(stat, ')') : NULL;

	return name_end && !strncasecmp(name_end, ") T", 3);
}

int pinfold_child_open_terminal(void)
{
	return open("/dev/tty", O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

bool pinfold_child_lend_terminal(const struct pinfold_child *child)
{
	int terminal __close = pinfold_child_open_terminal();

	return getpgid(child->pid) == child->pid && tcgetpgrp(terminal) == getpid() &&
	       !tcsetpgrp(terminal, child->pid);
}

void pinfold_child_reclaim_terminal(void)
{
	int terminal __close = pinfold_child_open_terminal();
	pid_t group = tcgetpgrp(terminal);

	if (group > 1 && kill(-group, 0) && errno == ESRCH)
		tcsetpgrp(terminal, getpgrp());
}

/* A shell ends a loop or a script on Ctrl-C only if the command died of it. */
int pinfold_child_pass_on_status(const struct pinfold_child *child)
{
	int number = WTERMSIG(child->status);
	sigset_t one;

	if (WIFEXITED(child->status))
		return WEXITSTATUS(child->status);

	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	signal(number, SIG_DFL);
	sigemptyset(&one);
	sigaddset(&one, number);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	raise(number);
	return 128 + number;
}
