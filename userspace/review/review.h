/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `pinfold review`: goes through what waits, and asks about each or takes one verdict for all. */
#ifndef PINFOLD_REVIEW_REVIEW_H
#define PINFOLD_REVIEW_REVIEW_H

#include "review/verdict.h"

enum pinfold_review_action {
	PINFOLD_ACTION_ASK, /* without a terminal, only show */
	PINFOLD_ACTION_ACCEPT,
	PINFOLD_ACTION_REJECT,
	PINFOLD_ACTION_RECOVER, /* only park the files of runs that were cut off */
};

/* @paths are absolute. With none, it takes the project around the current folder. */
int pinfold_review_run(enum pinfold_review_action action, const struct pinfold_strv *paths,
		       pinfold_verdict_relay_fn *relay);

#endif
