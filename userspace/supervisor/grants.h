/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The grants that were made while a run is under way. Each change to them, and each reload,
 * publishes a new generation: the policy files' rules plus one rule for each grant.
 */
#ifndef PINFOLD_SUPERVISOR_GRANTS_H
#define PINFOLD_SUPERVISOR_GRANTS_H

#include "supervisor/publisher.h"

#define PINFOLD_GRANTS_MAX 1024
#define PINFOLD_GRANT_SECONDS_MAX (7 * 24 * 3600)

struct event_base;
struct pinfold_grants;

/* How long a grant lasts. With both fields zero, it lasts until the run ends. */
struct pinfold_term {
	unsigned int seconds;
	bool save; /* for the project's later runs too */
};

/* Borrows @publisher, and the @options that its current generation was made from. */
struct pinfold_grants *pinfold_grants_new(struct event_base *loop,
					  const struct pinfold_publisher *publisher,
					  const struct pinfold_setup_options *options);
void pinfold_grants_free(struct pinfold_grants *grants);

/* Adds all of @items or none. A path is the kernel's name, and a folder's ends in a slash. */
int pinfold_grants_add(struct pinfold_grants *grants, const struct pinfold_grant_spec *items,
		       size_t count, struct pinfold_term term, struct pinfold_error *err);

/*
 * Protects @paths for the rest of the run, like what git's configuration named at launch. Returns
 * 1 if that changed the rules, or else 0; or -1.
 */
int pinfold_grants_protect(struct pinfold_grants *grants, const struct pinfold_strv *paths,
			   struct pinfold_error *err);

/* Reads the policy files again. Grants that weren't saved stay, unless @reset. */
int pinfold_grants_reload(struct pinfold_grants *grants, bool reset, struct pinfold_error *err);

/* Suspends the grants that have a time limit, since a stopped supervisor can't end them on time. */
void pinfold_grants_pause(struct pinfold_grants *grants, bool paused);

#endif
