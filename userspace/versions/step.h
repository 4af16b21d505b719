/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What undo or redo does about one of an account's changes. */
#ifndef PINFOLD_VERSIONS_STEP_H
#define PINFOLD_VERSIONS_STEP_H

enum pinfold_step {
	PINFOLD_STEP_NONE, /* nothing differs, or the path wasn't asked for */
	PINFOLD_STEP_RESTORE,
	/* The path is left as it is: */
	PINFOLD_STEP_FOREIGN, /* it was changed from outside */
	PINFOLD_STEP_LOST, /* its kept bytes are gone */
	PINFOLD_STEP_NOT_EMPTY, /* it is a folder, and holds something that stays */
	PINFOLD_STEP_USED_OUTSIDE, /* it is part of a git folder that was used outside the label */
	PINFOLD_STEP_NO_FOLDER, /* its folder is missing, and won't come back */
};

#endif
