/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps one user's logs within bounds. */
#ifndef PINFOLD_AUDIT_RETENTION_H
#define PINFOLD_AUDIT_RETENTION_H

#include <sys/types.h>

#include "util/error.h"
#include "util/strv.h"

struct pinfold_retention {
	off_t size;
	size_t logs;
	time_t seconds;
};

/*
 * Removes whole logs from @folder, oldest first, except those whose paths are
 * in @live. If that isn't enough, thins one file of those that are left.
 * Returns whether it did, so that another call may free more.
 */
bool pinfold_retention_apply(const struct pinfold_retention *retention, const char *folder,
			     const struct pinfold_strv *live);

/* pinfold_thin_oldest(), with the limit that @retention gives to one label's denials. */
int pinfold_retention_thin(const struct pinfold_retention *retention, const char *path,
			   size_t spared, struct pinfold_error *err);

#endif
