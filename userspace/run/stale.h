/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When git may not change a tracked file, it updates its index all the same and
 * reports success. The next `commit -a` would then undo what was checked out.
 */
#ifndef PINFOLD_RUN_STALE_H
#define PINFOLD_RUN_STALE_H

#include "audit/entry.h"
#include "site/setup.h"

/* Starts out zeroed, but for @setup. */
struct pinfold_stale {
	const struct pinfold_setup *setup;
	struct pinfold_strv refused; /* paths that git was not allowed to change */
	struct pinfold_strv undeleted; /* those of them that it meant to remove */
	bool overflowed;
};

void pinfold_stale_add(struct pinfold_stale *stale, const struct pinfold_entry *entry);
void pinfold_stale_print(const struct pinfold_stale *stale);
void pinfold_stale_clear(struct pinfold_stale *stale);

#endif
