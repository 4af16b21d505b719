// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/child.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <uapi/pinfold.h>

#include "util/alloc.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND	127

void pinfold_child_init(struct pinfold_child *child)
{
	const struct sigaction waited_for = { .sa_handler = SIG_DFL };
	int fd;

	*child = (struct pinfold_child){ .gate = -1 };
	child->command.interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
	sigprocmask(SIG_SETMASK, NULL, &child->mask);
	sigaction(SIGCHLD, &waited_for, &child->on_child);
	getrlimit(RLIMIT_NOFILE, &child->files);

	/* Fill any closed standard stream, so that none of our descriptors gets its number. */
	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

/* Closes every descriptor but the standard streams and @gate. Returns the gate's new number. */
static int close_all_but(int gate)
{
	if (dup2(gate, STDERR_FILENO + 1) < 0 || close_range(STDERR_FILENO + 2, ~0U, 0))
		return -1;
	return STDERR_FILENO + 1;
}

static int become_command(const struct pinfold_child *child, int gate,
			  const struct pinfold_strv *argv, const struct pinfold_strv *env)
{
	char label_name[PINFOLD_NAME_MAX] = "";
	int status;

	/* If the supervisor fails or dies before the label is in place, this reads nothing. */
	gate = close_all_but(gate);
	if (gate >= 0 && TEMP_FAILURE_RETRY(read(gate, label_name, sizeof(label_name) - 1)) <= 0)
		return PINFOLD_EXIT_FAILED;

	environ = env->items;
	if (gate < 0 || close(gate) || setenv(PINFOLD_LABEL_VARIABLE, label_name, 1) ||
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
	child->command.pid = pid;
	return 0;
}

void pinfold_child_release(struct pinfold_child *child, const char *label_name)
{
	int null __close = open("/dev/null", O_RDWR | O_CLOEXEC);

	/* Drop our copies, so that a pipeline sees it when the command closes its own. */
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	send(child->gate, label_name, strlen(label_name), MSG_NOSIGNAL);
	pinfold_closep(&child->gate);
}

void pinfold_child_end(struct pinfold_child *child)
{
	pinfold_closep(&child->gate);
	if (!child->command.pid)
		return;
	kill(child->command.pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(child->command.pid, &child->command.status, 0));
	child->command.pid = 0;
}

/* A shell ends a loop or a script on Ctrl-C only if the command died of it. */
int pinfold_child_pass_on_status(const struct pinfold_child *child)
{
	int number = WTERMSIG(child->command.status);
	sigset_t one;

	if (WIFEXITED(child->command.status))
		return WEXITSTATUS(child->command.status);

	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	signal(number, SIG_DFL);
	sigemptyset(&one);
	sigaddset(&one, number);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	raise(number);
	return 128 + number;
}
