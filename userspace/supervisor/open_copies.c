// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/open_copies.h"

#include <fcntl.h>
#include <string.h>

#include "util/alloc.h"
#include "util/macros.h"

int pinfold_open_copies_add(struct pinfold_open_copies *copies, int fd, struct pinfold_error *why)
{
	int *oldest = &copies->ring[copies->added % ARRAY_SIZE(copies->ring)];
	char *path __free = NULL;
	int reader;

	if (strcmp(pinfold_anchors_file_system(copies->anchors, fd), "9p"))
		return 0;
	/* A writable descriptor would make the file seem to be still open in the label. */
	path = pinfold_format("/proc/self/fd/%d", fd);
	reader = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (reader < 0)
		return pinfold_error_errno(why, "the checker can't keep its copy");
	if (copies->added++ >= ARRAY_SIZE(copies->ring))
		close(*oldest);
	*oldest = reader;
	return 0;
}

void pinfold_open_copies_close(struct pinfold_open_copies *copies)
{
	for (size_t i = 0; i < copies->added && i < ARRAY_SIZE(copies->ring); i++)
		close(copies->ring[i]);
}
