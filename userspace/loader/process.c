// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/process.h"

#include <poll.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/places.h"

#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77
#endif

/* The status file lists up to 65,536 groups. */
#define PROC_FILE_MAX (1 << 20)

struct pinfold_process pinfold_process_open(pid_t pid)
{
	return (struct pinfold_process){ .pid = pid, .pidfd = pidfd_open(pid, 0) };
}

uid_t pinfold_process_of_socket(int socket, struct pinfold_process *process)
{
	struct ucred caller = { .uid = -1 };

	getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &caller, &(socklen_t){ sizeof(caller) });
	*process = (struct pinfold_process){ .pid = caller.pid, .pidfd = -1 };
	/* Before Linux 6.5, a socket gives only the pid. */
	if (getsockopt(socket, SOL_SOCKET, SO_PEERPIDFD, &process->pidfd,
		       &(socklen_t){ sizeof(int) }) &&
	    errno == ENOPROTOOPT)
		*process = pinfold_process_open(caller.pid);
	return caller.uid;
}

bool pinfold_process_lives(const struct pinfold_process *process)
{
	struct pollfd exited = { .fd = process->pidfd, .events = POLLIN };

	return process->pidfd >= 0 && !TEMP_FAILURE_RETRY(poll(&exited, 1, 0));
}

/* If the process still lives after its file was read, its pid can't have been reused. */
static char *read_proc(const struct pinfold_process *process, const char *name)
{
	char *path __free = pinfold_format("/proc/%d/%s", process->pid, name);
	char *text __free = pinfold_file_read(AT_FDCWD, path, PROC_FILE_MAX, NULL);

	return pinfold_process_lives(process) ? pinfold_take(text) : NULL;
}

int pinfold_process_status(const struct pinfold_process *process,
			   struct pinfold_process_status *status)
{
	char *text __free = read_proc(process, "status");
	unsigned long long permitted;
	uid_t *uids = status->uids;

	if (!text || sscanf(strstr(text, "\nPPid:") ?: "", " PPid: %d", &status->parent) != 1 ||
	    sscanf(strstr(text, "\nUid:") ?: "", " Uid: %u %u %u", uids, uids + 1, uids + 2) != 3 ||
	    sscanf(strstr(text, "\nCapPrm:") ?: "", " CapPrm: %llx", &permitted) != 1)
		return -1;
	status->stopped = strstr(text, "\nState:\tT");
	status->capable = permitted;
	return 0;
}

char *pinfold_process_cgroup(const struct pinfold_process *process)
{
	char *text __free = read_proc(process, "cgroup");
	char *rest = text, *line;

	while ((line = strsep(&rest, "\n")))
		if (!strncmp(line, "0::", 3))
			return pinfold_format(PINFOLD_CGROUP_ROOT "%s", line + 3);
	return NULL;
}
