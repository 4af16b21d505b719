/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * pnpm and uv install packages as hard links into a cache that all projects share. A write in place
 * would change them all, so the kept names of such a file get a copy first.
 */
#ifndef PINFOLD_KEEPER_UNSHARE_H
#define PINFOLD_KEEPER_UNSHARE_H

#include "keeper/call.h"

/* Puts one new copy of the file @status at each of @names, which aren't empty. Fails with errno set. */
int pinfold_unshare(struct pinfold_tree *tree, const struct pinfold_status *status,
		    const struct pinfold_strv *names);

#endif
