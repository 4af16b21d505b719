// SPDX-License-Identifier: GPL-2.0-only
#include "held/pins.h"

#include <fcntl.h>
#include <linux/membarrier.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/alloc.h"

#define SWEEP_EVERY 128

/* They belong to the process, since a link can outlast the hold that it was opened for. */
static struct pin {
	int fd;
	dev_t device;
	ino_t inode;
	bool removed;
} *pins;
static size_t count, added;

/* This command waits for an RCU grace period. */
static void await_walks(void)
{
	syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
}

static void drop_removed(void)
{
	struct stat status;

	for (size_t i = 0; i < count; i++)
		pins[i].removed = !fstat(pins[i].fd, &status) && !status.st_nlink;
	await_walks();
	for (size_t i = count; i--;) {
		if (!pins[i].removed)
			continue;
		close(pins[i].fd);
		pins[i] = pins[--count];
	}
}

int pinfold_held_pin(int handle, const struct stat *status)
{
	int fd;

	for (size_t i = 0; i < count; i++)
		if (pins[i].inode == status->st_ino && pins[i].device == status->st_dev)
			return 0;
	if (!added++)
		atexit(await_walks);
	if (added % SWEEP_EVERY == 0)
		drop_removed();
	fd = fcntl(handle, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return -1;
	*pinfold_append(pins, count) = (struct pin){ fd, status->st_dev, status->st_ino, false };
	return 0;
}
