/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps one user's logs within bounds. */
#ifndef PINFOLD_AUDIT_RETENTION_H
#define PINFOLD_AUDIT_RETENTION_H

#include <sys/types.h>

#include "util/strv.h"

struct pinfold_retention {
	off_t size;
	size_t logs;
	time_t seconds;
};

/*
 * Removes whole logs from @folder, oldest first, except those whose paths are
 * in @live. If that isn't enough, drops what rotation may drop from those.
 */
void pinfold_retention_apply(const struct pinfold_retention *retention, const char *folder,
			     const struct pinfold_strv *live);

#endif
