/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides what becomes of a held name once no call is changing it. */
#ifndef PINFOLD_HELD_SETTLE_H
#define PINFOLD_HELD_SETTLE_H

#include "held/hold.h"

enum pinfold_settling {
	PINFOLD_SETTLE_CLOSED, /* leave a file that the label can still write to */
	PINFOLD_SETTLE_ALL, /* take a copy of such a file; its later writes are lost */
};

/* Returns false if that ended @hold, and freed it. */
bool pinfold_hold_settle(struct pinfold_holds *holds, struct pinfold_hold *hold,
			 enum pinfold_settling settling);

/* Lets the held content of a settled @hold in, and ends it. */
int pinfold_hold_release(struct pinfold_holds *holds, struct pinfold_hold *hold,
			 struct pinfold_error *err);

/* Puts the earlier file back, and leaves @hold as it is. */
int pinfold_hold_revert(struct pinfold_holds *holds, struct pinfold_hold *hold,
			struct pinfold_error *err);

#endif
