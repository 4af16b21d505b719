/* SPDX-License-Identifier: GPL-2.0-or-later */
/* While a file waits for review, git's index may have its held content and the disk the earlier. */
#ifndef PINFOLD_HELD_HIDE_H
#define PINFOLD_HELD_HIDE_H

#include "held/record.h"
#include "keeper/keeper.h"

/*
 * Has git overlook each of the files whose entry in the index isn't what is on the disk, so that
 * no commit puts the earlier content back. One with a conflict is made unreadable instead.
 * Only those in the set @restaged can differ because of the run;
 * NULL stands for all. @keeper may be NULL.
 */
void pinfold_held_hide(struct pinfold_held_record *records, size_t count, const json_t *restaged,
		       struct pinfold_keeper *keeper);
/* Takes that back. */
void pinfold_held_unhide(struct pinfold_held_record *records, size_t count,
			 struct pinfold_keeper *keeper);

#endif
