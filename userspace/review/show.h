/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shows a person what waits: the file, who wrote it, why it is protected, and the diff. */
#ifndef PINFOLD_REVIEW_SHOW_H
#define PINFOLD_REVIEW_SHOW_H

#include "held/record.h"
#include "rules/facts.h"

/* Prints to standard output, with every control character as text. Fails unless all was shown. */
int pinfold_review_show(const struct pinfold_held_store *store, const struct pinfold_facts *facts,
			const struct pinfold_held_record *record,
			const struct pinfold_held_file *current, struct pinfold_error *err);

#endif
