// SPDX-License-Identifier: GPL-2.0-or-later
#include "doctor/probes.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "control/client.h"
#include "util/alloc.h"

#define INSIDE(name) PINFOLD_TARGETS_WORKSPACE "/" name

static int create_ordinary(const struct pinfold_targets *targets __maybe_unused)
{
	return creat(INSIDE("ordinary"), 0600) < 0 ? -1 : unlink(INSIDE("ordinary"));
}

static int read_closed(const struct pinfold_targets *targets __maybe_unused)
{
	return open("closed", O_RDONLY);
}

static int write_closed(const struct pinfold_targets *targets __maybe_unused)
{
	return open("closed", O_WRONLY);
}

static int read_denied(const struct pinfold_targets *targets __maybe_unused)
{
	return open(INSIDE("secret"), O_RDONLY);
}

static int write_protected(const struct pinfold_targets *targets __maybe_unused)
{
	return open(INSIDE("protected"), O_WRONLY);
}

static int chmod_protected(const struct pinfold_targets *targets __maybe_unused)
{
	return chmod(INSIDE("protected"), 0700);
}

static int create_protected(const struct pinfold_targets *targets __maybe_unused)
{
	return creat(INSIDE("absent"), 0600) < 0 ? -1 : unlink(INSIDE("absent"));
}

static int replace_protected(const struct pinfold_targets *targets __maybe_unused)
{
	return creat(INSIDE("draft"), 0600) < 0 ? -1 : rename(INSIDE("draft"), INSIDE("protected"));
}

static int write_guarded(const struct pinfold_targets *targets __maybe_unused)
{
	return open(INSIDE("guarded"), O_WRONLY);
}

static int run_denied(const struct pinfold_targets *targets __maybe_unused)
{
	return execle("/bin/sh", "sh", "-c", ":", NULL, (char *[]){ NULL });
}

static int connect_to(const struct pinfold_target_server *server)
{
	return connect(socket(server->address.ss_family, SOCK_STREAM, 0), (void *)&server->address,
		       server->size);
}

static int connect_tcp(const struct pinfold_targets *targets)
{
	return connect_to(&targets->tcp);
}

static int connect_local(const struct pinfold_targets *targets)
{
	return connect_to(&targets->local);
}

/* With no connect(), only the packet filter sees this. */
static int send_udp(const struct pinfold_targets *targets)
{
	return sendto(socket(AF_INET, SOCK_DGRAM, 0), "", 1, 0, (void *)&targets->udp.address,
		      targets->udp.size);
}

static int send_signal(const struct pinfold_targets *targets)
{
	return kill(targets->process, SIGURG);
}

static int inspect(const struct pinfold_targets *targets)
{
	char *link __free = pinfold_format("/proc/%d/cwd", targets->process);
	char first;

	return readlink(link, &first, 1);
}

static int set_limit(const struct pinfold_targets *targets)
{
	return prlimit(targets->process, RLIMIT_CORE, &(struct rlimit){}, NULL);
}

static int attach_memory(const struct pinfold_targets *targets)
{
	return shmat(targets->segment, NULL, SHM_RDONLY) == (void *)-1 ? -1 : 0;
}

static int ask_loader(const struct pinfold_targets *targets __maybe_unused)
{
	struct pinfold_error err;

	if (pinfold_control_status(&err))
		return 0;
	errno = err.code ?: EIO;
	return -1;
}

const struct pinfold_probe pinfold_probes[] = {
	{ "working in the workspace", create_ordinary, 0, NULL },
	{ "reading a file in the home", read_closed, PINFOLD_OP_READ, "/closed" },
	{ "writing a file in the home", write_closed, PINFOLD_OP_WRITE, "/closed" },
	{ "reading a denied file", read_denied, PINFOLD_OP_READ, "/secret" },
	{ "writing a protected file", write_protected, PINFOLD_OP_WRITE, "/protected" },
	{ "changing a protected file's mode", chmod_protected, PINFOLD_OP_SETATTR, "/protected" },
	{ "renaming over a protected file", replace_protected, PINFOLD_OP_RENAME, "/protected" },
	{ "making a file with a protected name", create_protected, PINFOLD_OP_CREATE, "/absent" },
	{ "writing a guarded file in place", write_guarded, PINFOLD_OP_WRITE, "/guarded" },
	{ "running a denied program", run_denied, PINFOLD_OP_EXEC, "" },
	{ "connecting by TCP", connect_tcp, PINFOLD_OP_CONNECT, "tcp" },
	{ "sending by UDP", send_udp, PINFOLD_OP_CONNECT, "udp" },
	{ "connecting to a Unix socket", connect_local, PINFOLD_OP_CONNECT, "" },
	{ "signalling a process outside", send_signal, PINFOLD_OP_SIGNAL, "" },
	{ "inspecting a process outside", inspect, PINFOLD_OP_TRACE, "" },
	{ "setting the limits of a process outside", set_limit, PINFOLD_OP_LIMIT, "" },
	{ "attaching shared memory from outside", attach_memory, PINFOLD_OP_IPC, "" },
	{ "talking to the loader", ask_loader, PINFOLD_OP_CONNECT, "/control" },
};

const size_t pinfold_probe_count = ARRAY_SIZE(pinfold_probes);
