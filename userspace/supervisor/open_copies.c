// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/open_copies.h"

#include "util/cleanup.h"
#include "util/macros.h"

void pinfold_open_copies_add(struct pinfold_open_copies *copies, int *fd)
{
	int *oldest = &copies->ring[copies->added % ARRAY_SIZE(copies->ring)];

	if (!pinfold_anchors_is_on(copies->anchors, *fd, "9p"))
		return;
	if (copies->added++ >= ARRAY_SIZE(copies->ring))
		close(*oldest);
	*oldest = pinfold_take_fd(fd);
}

void pinfold_open_copies_close(struct pinfold_open_copies *copies)
{
	for (size_t i = 0; i < copies->added && i < ARRAY_SIZE(copies->ring); i++)
		close(copies->ring[i]);
}
