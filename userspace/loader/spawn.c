// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * All recorders have one user, and these keep them apart: each has its own pid
 * namespace and session, can't be traced, and reaches logs only by a descriptor.
 * Each then restricts itself further: see recorder/confine.h.
 */
#include "loader/spawn.h"

#include <err.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "loader/owner.h"
#include "rpc/stream.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/places.h"

#define RECORDER PINFOLD_LIBEXECDIR "/pinfold-recorder"
#define NOGROUP 65534

static uid_t user;
static gid_t group;
static struct pinfold_stream to_spawner, from_loader = { .limits = { 64, 16, 8 } };

/*
 * After a raw clone(), glibc's setuid() would wait for threads that the child lacks, so
 * these are plain system calls. Unequal group ids stop other recorders tracing it as it execs.
 */
static void become_recorder(int socket, char *owner)
{
	pinfold_file_set(AT_FDCWD, "/proc/self/oom_score_adj", "0");
	if (dup2(socket, STDIN_FILENO) == STDIN_FILENO && setsid() >= 0 &&
	    !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !syscall(SYS_setgroups, 1, &group) &&
	    !syscall(SYS_setresgid, group, NOGROUP, group) &&
	    !syscall(SYS_setresuid, user, user, user))
		execve(RECORDER, (char *[]){ RECORDER, owner, NULL }, (char *[]){ NULL });
	_exit(EXIT_FAILURE);
}

/*
 * This thread has a table of descriptors to itself. A child with copies of the
 * clients' descriptors would close them as it execs, and a client can make that block.
 */
static void *run_spawner(void *unused __maybe_unused)
{
	struct pinfold_error err;
	pid_t pid;

	for (;;) {
		struct pinfold_message order __rpc_message = {};

		if (pinfold_stream_receive(&from_loader, &order, &err))
			errx(EXIT_FAILURE, "%s", err.text);
		pid = syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, NULL, NULL, NULL, 0);
		if (pid < 0)
			warn("can't start a recorder");
		if (!pid)
			become_recorder(order.fds.items[0], order.data);
	}
}

int pinfold_spawn_init(struct pinfold_error *err)
{
	struct passwd *account = getpwnam("pinfold");
	int ends[2];

	if (!account || !account->pw_uid)
		return pinfold_error_set(err, "there is no user 'pinfold': sudo systemd-sysusers");
	user = account->pw_uid;
	group = account->pw_gid;
	if (chown(PINFOLD_LOG_DIR, 0, group) || chmod(PINFOLD_LOG_DIR, 0705))
		return pinfold_error_errno(err, "can't set the mode of " PINFOLD_LOG_DIR);
	if (access(RECORDER, X_OK) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return pinfold_error_errno(err, "can't start " RECORDER);
	to_spawner.fd = ends[0];
	from_loader.fd = ends[1];
	signal(SIGCHLD, SIG_IGN);
	if (!pinfold_thread_start(run_spawner, NULL) || unshare(CLONE_FILES))
		return pinfold_error_errno(err, "can't start a thread");
	return 0;
}

int pinfold_spawn_recorder(uid_t owner)
{
	struct pinfold_message order __rpc_message = { .header = json_object() };
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	order.data = pinfold_format("%u", owner);
	order.size = strlen(order.data);
	*pinfold_append(order.fds.items, order.fds.count) = ends[1];
	pinfold_stream_send(&to_spawner, &order);
	return ends[0];
}

int pinfold_spawn_folder(uid_t owner, struct pinfold_error *err)
{
	char *path __free = pinfold_format(PINFOLD_LOG_DIR "/%u", owner);
	DIR *folder __closedir = mkdir(path, 0700) && errno != EEXIST ? NULL : opendir(path);
	struct dirent *file;
	struct stat status;
	int fd = -1;

	if (!folder || fstat(dirfd(folder), &status))
		return pinfold_error_errno(err, "can't open %s", path);
	/* The folder comes last, so that an interrupted handover is done again. */
	while (status.st_uid != user && (file = readdir(folder)))
		if (*file->d_name != '.' &&
		    fchownat(dirfd(folder), file->d_name, user, group, AT_SYMLINK_NOFOLLOW))
			warn("can't hand over a file in %s", path);
	if (status.st_uid == user || !fchown(dirfd(folder), user, group))
		fd = fcntl(dirfd(folder), F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? pinfold_error_errno(err, "can't hand over %s", path) : fd;
}
