/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a file of the launch lives on: edited where it was, or moved or copied elsewhere. */
#ifndef PINFOLD_SUMMARY_SURVIVORS_H
#define PINFOLD_SUMMARY_SURVIVORS_H

#include <jansson.h>

#include "versions/account.h"

/* Whether at least half of what @old had at the launch is in the file that @new holds now. */
bool pinfold_survives_in(struct pinfold_account *account, const struct pinfold_change *old,
			 const struct pinfold_change *new);

/* Starts out zeroed, but for @account. */
struct pinfold_survivors {
	struct pinfold_account *account;
	/* These lead to the indexes of the files that the run wrote. They are filled on demand. */
	json_t *by_name;
	json_t *by_size; /* an array of them, until they move to @by_start */
	json_t *by_start;
};

/* Whether the file that @old had at the launch is at another of the run's paths now. */
bool pinfold_survives_elsewhere(struct pinfold_survivors *survivors,
				const struct pinfold_change *old);
void pinfold_survivors_clear(struct pinfold_survivors *survivors);

#endif
