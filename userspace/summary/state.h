/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What any path held at a run's launch or holds at its end, whether or not the run changed it. */
#ifndef PINFOLD_SUMMARY_STATE_H
#define PINFOLD_SUMMARY_STATE_H

#include "versions/account.h"

enum pinfold_moment {
	PINFOLD_AT_LAUNCH,
	PINFOLD_AT_END,
	PINFOLD_MOMENTS
};

/* The change to @name in @folder, if it differs from what it was at the launch; or NULL. */
const struct pinfold_change *pinfold_state_change(const struct pinfold_account *account,
						  const char *folder, const char *name);

/* 0 if nothing was there. These follow no link. */
mode_t pinfold_state_mode(struct pinfold_account *account, enum pinfold_moment moment,
			  const char *folder, const char *name);
/* -1 or NULL unless it was a regular file. */
int pinfold_state_open(struct pinfold_account *account, enum pinfold_moment moment,
		       const char *folder, const char *name);
char *pinfold_state_read(struct pinfold_account *account, enum pinfold_moment moment,
			 const char *folder, const char *name);

/* Another path that holds the inode which @change's path had at the launch; or NULL. */
const struct pinfold_change *pinfold_state_moved_to(const struct pinfold_account *account,
						    const struct pinfold_change *change);

#endif
