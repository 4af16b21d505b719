/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which of an account's changes undo or redo takes back, and which it must leave. */
#ifndef PINFOLD_VERSIONS_PLAN_H
#define PINFOLD_VERSIONS_PLAN_H

#include "versions/account.h"
#include "versions/step.h"

/*
 * Returns a step for each of the account's changes, which the caller frees. If there are @paths,
 * only what lies within one of them is restored, together with the folders that lead there.
 */
enum pinfold_step *pinfold_plan_make(struct pinfold_account *account,
				     const struct pinfold_strv *paths);

#endif
