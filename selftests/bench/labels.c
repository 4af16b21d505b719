// SPDX-License-Identifier: GPL-2.0-only
/* Keeps many labels with the base policy alive, as deep as a run's, until its input ends. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/kernel.h"
#include "survey/setup.h"

#define PARENT "/sys/fs/cgroup/bench/labels"

static const char *cgroup_path(int number)
{
	static char path[64];

	snprintf(path, sizeof(path), PARENT "/bench-%d", number);
	return path;
}

int main(int argc, char **argv)
{
	const struct pinfold_setup_options options = { .purpose = PINFOLD_PURPOSE_LOAD };
	struct pinfold_setup setup __setup = {};
	struct pinfold_contents contents;
	struct pinfold_error error;
	struct pinfold_kernel *kernel __kernel_link = pinfold_kernel_open(&error);
	int count = argc == 2 ? atoi(argv[1]) : 0;
	uint64_t ids[PINFOLD_USER_LABELS_MAX];

	if (count < 1 || count > PINFOLD_USER_LABELS_MAX)
		errx(2, "usage: labels COUNT");
	if (!kernel || pinfold_setup_prepare(&setup, &options, &error) ||
	    pinfold_setup_compile(&setup, NULL, &error))
		return pinfold_error_print(&error);
	contents = pinfold_generation_contents(&setup.generation);

	mkdir("/sys/fs/cgroup/bench", 0755);
	mkdir(PARENT, 0755);
	for (int i = 0; i < count; i++) {
		const char *path = cgroup_path(i);
		int fd = mkdir(path, 0755) ? -1 : open(path, O_RDONLY | O_CLOEXEC);

		if (fd < 0)
			err(1, "%s", path);
		if (pinfold_kernel_create(kernel, path + sizeof(PARENT), 0, fd, 0, &contents,
					  &ids[i], &error))
			return pinfold_error_print(&error);
		close(fd);
	}
	puts("ready");
	fflush(stdout);
	getchar();
	for (int i = 0; i < count; i++) {
		rmdir(cgroup_path(i));
		pinfold_kernel_order(kernel, PINFOLD_CMD_DESTROY, ids[i], &error);
	}
	return 0;
}
