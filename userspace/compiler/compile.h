/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes the table that the kernel takes. */
#ifndef PINFOLD_COMPILER_COMPILE_H
#define PINFOLD_COMPILER_COMPILE_H

#include "rules/policy.h"

struct pinfold_compile_options {
	bool ask;
	bool keep; /* a supervisor keeps versions and holds files */
	uint16_t proxy_port; /* on 127.0.0.1; 0: no proxy */
	const char *cache; /* a folder for compiler/cache.h, or NULL */
};

/*
 * Takes the paths from @book, and the mode, addresses and flags from @policy.
 * @options may be NULL. Returns @size bytes for free(), or NULL.
 *
 * To keep it small, a table that enforces and doesn't ask may leave PROTECT, GUARD
 * and LEAD off a name that isn't writable anyway, and WATCH off one that isn't
 * readable. That happens only to matches of patterns with a "**".
 */
struct pinfold_table *pinfold_table_compile(const struct pinfold_policy *policy,
					    const struct pinfold_rulebook *book,
					    const struct pinfold_compile_options *options,
					    size_t *size, struct pinfold_error *err);

#endif
