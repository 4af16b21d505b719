/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Describes an access that no rule grants, and finds the grants that would open it. */
#ifndef PINFOLD_SUPERVISOR_CLOSED_ACCESS_H
#define PINFOLD_SUPERVISOR_CLOSED_ACCESS_H

#include "kernel/record.h"
#include "survey/generation.h"

/* Starts out zeroed, and owns its strings. */
struct pinfold_closed_access {
	char *text; /* such as "read /home/dev/notes/plan.md"; equal accesses have equal text */
	struct pinfold_grant_spec grants[2]; /* a rename may be closed at both ends */
	size_t grant_count;
};

void pinfold_closed_access_of_host(struct pinfold_closed_access *access, const char *host);

/*
 * Returns false if the user is not to be asked: the access is quiet, or no grant would open it.
 * @access gets no grants if @generation allows it by now.
 */
bool pinfold_closed_access_of_question(struct pinfold_closed_access *access,
				       const struct pinfold_generation *generation,
				       const struct pinfold_event *question);

bool pinfold_closed_access_is_granted(const struct pinfold_closed_access *access,
				      const struct pinfold_generation *generation);

/* Its grants as flags of `pinfold allow`, quoted for a shell. The caller frees the result. */
char *pinfold_closed_access_flags(const struct pinfold_closed_access *access);

void pinfold_closed_access_clear(struct pinfold_closed_access *access);

#define __closed_access __cleanup(pinfold_closed_access_clear)

#endif
