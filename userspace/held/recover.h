/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Looks after the records that no run has in hand. To park a held file is to move its content into
 * the store and put the earlier file back, which a run does as it ends.
 */
#ifndef PINFOLD_HELD_RECOVER_H
#define PINFOLD_HELD_RECOVER_H

#include "held/record.h"

/*
 * Parks the files of dead runs, and drops the records that have lost their point. Says so for each
 * file that it parks or can't. Returns whether all went well.
 */
bool pinfold_held_recover(struct pinfold_held_store *store);

/* Sets aside what waits from the run @label_name as that is undone, or brings it back. */
size_t pinfold_held_set_aside(struct pinfold_held_store *store, const char *label_name,
			      bool undone);

#endif
