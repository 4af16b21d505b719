// SPDX-License-Identifier: GPL-2.0-or-later
#include "doctor/targets.h"

#include <netinet/in.h>
#include <pwd.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "survey/private_folders.h"
#include "util/file.h"
#include "util/path.h"

static const char policy[] = "files:\n"
			     "  deny: [secret]\n"
			     "  protect: [protected, absent]\n"
			     "  guard: [{paths: [guarded], format: git-config}]\n"
			     "exec:\n"
			     "  deny: [/bin/sh]\n";

static int make_files(void)
{
	static const char *const empty[] = {
		"closed",
		PINFOLD_TARGETS_WORKSPACE "/secret",
		PINFOLD_TARGETS_WORKSPACE "/protected",
		PINFOLD_TARGETS_WORKSPACE "/guarded",
	};

	if (mkdir(PINFOLD_TARGETS_WORKSPACE, 0700))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(empty); i++)
		if (mknod(empty[i], S_IFREG | 0600, 0))
			return -1;
	return pinfold_file_replace(AT_FDCWD, PINFOLD_TARGETS_POLICY, 0600, policy, strlen(policy));
}

/* The kernel picks the port, or the abstract name. */
static int serve(struct pinfold_target_server *server, sa_family_t family, int type)
{
	const struct sockaddr_in any = { family, 0, { htonl(INADDR_LOOPBACK) }, {} };

	server->size = sizeof(server->address);
	server->fd = socket(family, type | SOCK_CLOEXEC, 0);
	if (server->fd < 0 ||
	    bind(server->fd, (void *)&any, family == AF_UNIX ? sizeof(family) : sizeof(any)) ||
	    (type == SOCK_STREAM && listen(server->fd, SOMAXCONN)))
		return -1;
	return getsockname(server->fd, (void *)&server->address, &server->size);
}

/* Use the home, since every label can write to /tmp. */
static char *folder_template(void)
{
	const struct passwd *account = getpwuid(geteuid());
	const char *home = getenv("HOME");

	if (!home || home[0] != '/')
		home = account ? account->pw_dir : "/";
	return pinfold_path_join(home, "pinfold-doctor.XXXXXX");
}

int pinfold_targets_make(struct pinfold_targets *targets, struct pinfold_error *err)
{
	char *folder __free = folder_template();

	*targets = (struct pinfold_targets){
		.process = getpid(), .segment = -1, .tcp.fd = -1, .udp.fd = -1, .local.fd = -1
	};
	if (!mkdtemp(folder))
		return pinfold_error_errno(err, "can't make %s", folder);
	targets->folder = pinfold_take(folder);
	if (chdir(targets->folder) || make_files())
		return pinfold_error_errno(err, "can't make files in %s", targets->folder);
	if (serve(&targets->tcp, AF_INET, SOCK_STREAM) ||
	    serve(&targets->udp, AF_INET, SOCK_DGRAM) ||
	    serve(&targets->local, AF_UNIX, SOCK_STREAM))
		return pinfold_error_errno(err, "can't start a local server");
	targets->segment = shmget(IPC_PRIVATE, 1, 0600);
	return targets->segment < 0 ? pinfold_error_errno(err, "can't make shared memory") : 0;
}

void pinfold_targets_release(struct pinfold_targets *targets)
{
	if (targets->segment >= 0)
		shmctl(targets->segment, IPC_RMID, NULL);
	pinfold_closep(&targets->tcp.fd);
	pinfold_closep(&targets->udp.fd);
	pinfold_closep(&targets->local.fd);
	if (targets->folder && !chdir("/"))
		pinfold_private_remove_tree(targets->folder);
	free(targets->folder);
}
