/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps the latest sealed copies open on 9p. There, a file that nothing has open gets a new
 * inode at each lookup, and the new inode would have no seal.
 */
#ifndef PINFOLD_SUPERVISOR_OPEN_COPIES_H
#define PINFOLD_SUPERVISOR_OPEN_COPIES_H

#include <uapi/pinfold.h>

#include "survey/anchors.h"

/* Starts out zeroed, but for @anchors. */
struct pinfold_open_copies {
	const struct pinfold_anchors *anchors;
	int ring[PINFOLD_QUESTIONS_MAX];
	size_t added;
};

/* Opens the file of @fd again, read-only, if it is on 9p. */
int pinfold_open_copies_add(struct pinfold_open_copies *copies, int fd, struct pinfold_error *why);
void pinfold_open_copies_close(struct pinfold_open_copies *copies);

#endif
