/* SPDX-License-Identifier: GPL-2.0-only */
/* The addresses in git's configuration that a run changed: the user's next push goes there. */
#ifndef PINFOLD_RUN_REMOTES_H
#define PINFOLD_RUN_REMOTES_H

#include "guard/slot.h"
#include "policy/facts.h"

/* Starts out zeroed. */
struct pinfold_remotes {
	struct pinfold_remotes_file *files;
	size_t count;
	bool overflowed;
};

/* Notes a change, or the deletion, of the configuration at @slot. */
void pinfold_remotes_add(struct pinfold_remotes *remotes, const struct pinfold_slot *slot,
			 const struct pinfold_change *change, const struct pinfold_site *site);
void pinfold_remotes_print(const struct pinfold_remotes *remotes, const struct pinfold_site *site);
void pinfold_remotes_clear(struct pinfold_remotes *remotes);

#endif
