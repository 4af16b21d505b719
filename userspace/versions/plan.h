/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which of an account's changes undo or redo takes back, and which it must leave. */
#ifndef PINFOLD_VERSIONS_PLAN_H
#define PINFOLD_VERSIONS_PLAN_H

#include "versions/account.h"

enum pinfold_step {
	PINFOLD_STEP_NONE, /* nothing differs, or the path wasn't asked for */
	PINFOLD_STEP_RESTORE,
	/* The path is left as it is: */
	PINFOLD_STEP_FOREIGN, /* it was changed from outside */
	PINFOLD_STEP_LOST, /* its kept bytes are gone */
	PINFOLD_STEP_NOT_EMPTY, /* it is a folder, and holds something that stays */
	PINFOLD_STEP_NO_FOLDER, /* its folder is missing, and won't come back */
};

/*
 * Returns a step for each of the account's changes, which the caller frees. If there are @paths,
 * only what lies within one of them is restored, together with the folders that lead there.
 */
enum pinfold_step *pinfold_plan_make(struct pinfold_account *account,
				     const struct pinfold_strv *paths);

#endif
