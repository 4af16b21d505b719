// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/proxy_process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "proxy/protocol.h"
#include "util/alloc.h"
#include "util/cleanup.h"

#define FD_PROGRAM PINFOLD_PROXY_FDS
#define EXIT_CANNOT_RUN 126

/* The proxy's whole environment: the user's own proxy and roots, and the settings of libc's resolver. */
static const char *const variables[] = {
	"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY", "all_proxy",	 "ALL_PROXY",
	"no_proxy",   "NO_PROXY",   "HOSTALIASES", "LOCALDOMAIN", "RES_OPTIONS", "SSL_CERT_DIR",
};

/* Makes @fds[i] descriptor i, and closes all others. */
static int renumber(int *fds, int count)
{
	for (int i = 0; i < count; i++)
		fds[i] = fcntl(fds[i], F_DUPFD, count);
	for (int i = 0; i < count; i++)
		if (dup3(fds[i], i, i == FD_PROGRAM ? O_CLOEXEC : 0) < 0)
			return -1;
	return close_range(count, ~0U, 0);
}

/*
 * The proxy lives exactly as long as the supervisor. Signals that are meant for the run must not
 * end or stop it, since the command may use the network while it handles them.
 */
static int detach(void)
{
	sigset_t all;

	sigfillset(&all);
	return sigprocmask(SIG_SETMASK, &all, NULL) || setsid() < 0 || chdir("/") ||
	       prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) ||
	       prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) ||
	       prctl(PR_SET_NAME, PINFOLD_PROXY_PROGRAM, 0, 0, 0);
}

/* Returns false if the run ends first. The start request is queued, and doesn't end the wait. */
static bool await_first_use(void)
{
	struct pollfd events[] = {
		{ PINFOLD_PROXY_FD_REQUESTS, .events = POLLRDHUP },
		{ PINFOLD_PROXY_FD_QUESTIONS, .events = POLLRDHUP },
		{ PINFOLD_PROXY_FD_LISTENER, .events = POLLIN },
	};

	TEMP_FAILURE_RETRY(poll(events, ARRAY_SIZE(events), -1));
	return !events[0].revents;
}

static int become_proxy(int requests, int questions, int listener, int program)
{
	int null = open("/dev/null", O_RDWR);
	int fds[] = { null, null, null, requests, questions, listener, program };
	char *env[ARRAY_SIZE(variables) + 1] = {};
	size_t count = 0;

	if (renumber(fds, ARRAY_SIZE(fds)) || detach())
		return EXIT_CANNOT_RUN;
	if (!await_first_use())
		return EXIT_SUCCESS;
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		if (getenv(variables[i]))
			env[count++] = pinfold_format("%s=%s", variables[i], getenv(variables[i]));
	fexecve(FD_PROGRAM, (char *[]){ PINFOLD_PROXY_PROGRAM, NULL }, env);
	return EXIT_CANNOT_RUN;
}

int pinfold_proxy_process_fork(struct pinfold_proxy_process *process, int program, int listener,
			       struct pinfold_error *err)
{
	int requests[2] = { -1, -1 }, questions[2] = { -1, -1 };
	pid_t pid = -1;

	if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, requests) &&
	    !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, questions))
		pid = fork();
	if (!pid)
		_exit(become_proxy(requests[1], questions[1], listener, program));
	pinfold_closep(&requests[1]);
	pinfold_closep(&questions[1]);
	if (pid < 0) {
		pinfold_closep(&requests[0]);
		pinfold_closep(&questions[0]);
		return pinfold_error_errno(err, "can't start the proxy");
	}
	*process = (struct pinfold_proxy_process){ pid, requests[0], questions[0] };
	return 0;
}

/* The supervisor sends nothing on this socket, so closing that direction can be the signal. */
void pinfold_proxy_process_wake(const struct pinfold_proxy_process *process)
{
	shutdown(process->questions, SHUT_WR);
}

int pinfold_proxy_process_reap(struct pinfold_proxy_process *process)
{
	int status = 0;

	kill(process->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
	process->pid = 0;
	return status;
}
