// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/socket_owner.h"

#include <stdbool.h>
#include <string.h>

#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/file.h"

#define LIST_BYTES_MAX (1 << 20)
/* Bounds one search, during which the proxy serves no other connection. */
#define DESCRIPTORS_MAX 2048

static bool holds(const char *pid, const char *socket, int *budget)
{
	char *path __free = pinfold_format("/proc/%s/fd", pid);
	DIR *descriptors __closedir = opendir(path);
	struct dirent *entry;

	while (descriptors && (*budget)-- > 0 && (entry = readdir(descriptors))) {
		char link[32] = "";

		if (readlinkat(dirfd(descriptors), entry->d_name, link, sizeof(link) - 1) > 0 &&
		    !strcmp(link, socket))
			return true;
	}
	return false;
}

pid_t pinfold_socket_owner_find(const char *cgroup, uint32_t inode, char **exe)
{
	char *socket __free = pinfold_format("socket:[%u]", inode);
	char *procs __free = pinfold_format("%s/cgroup.procs", cgroup);
	char *members __free = pinfold_file_read(AT_FDCWD, procs, LIST_BYTES_MAX, NULL);
	int budget = DESCRIPTORS_MAX;
	char *rest = members, *pid;

	while (budget > 0 && (pid = strsep(&rest, "\n")) && *pid) {
		if (holds(pid, socket, &budget)) {
			char *link __free = pinfold_format("/proc/%s/exe", pid);

			*exe = realpath(link, NULL);
			return atoi(pid);
		}
	}
	return 0;
}
