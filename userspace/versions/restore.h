/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Carries out a plan, for undo or redo. It first keeps all that it will replace. If it is
 * interrupted, a new account and plan take up the work where it stopped.
 */
#ifndef PINFOLD_VERSIONS_RESTORE_H
#define PINFOLD_VERSIONS_RESTORE_H

#include "versions/plan.h"

struct pinfold_restore_options {
	void (*progress)(void *data); /* called twice for each path that is restored */
	void *data;
};

/*
 * The account must hold the journal's lock, and is out of date afterwards. Adds a line to
 * @failures for each path that couldn't be restored. If it fails as a whole, no path was touched.
 */
int pinfold_restore(struct pinfold_account *account, const enum pinfold_step *steps,
		    const struct pinfold_restore_options *options, struct pinfold_strv *failures,
		    struct pinfold_error *err);

#endif
