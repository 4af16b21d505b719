/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The records that the closing summary needs, set aside while the run goes on. The summary then
 * reads only these, and what the log has gained since the last look.
 */
#ifndef PINFOLD_SUMMARY_EXTRACT_H
#define PINFOLD_SUMMARY_EXTRACT_H

#include <jansson.h>

#include "rules/facts.h"
#include "rules/rulebook.h"
#include "util/cleanup.h"
#include "util/error.h"

struct pinfold_extract;

/* Borrows @facts and @book. The log need not exist yet. */
struct pinfold_extract *pinfold_extract_new(const char *label_name,
					    const struct pinfold_facts *facts,
					    const struct pinfold_rulebook *book);
void pinfold_extract_free(struct pinfold_extract *extract);

PINFOLD_DEFINE_CLEANUP(struct pinfold_extract *, pinfold_extract_free)

/* Call it when the rules have changed. */
void pinfold_extract_follow_rules(struct pinfold_extract *extract);

/* Reads on, and returns as pinfold_log_next() does. Most allowed records are only set aside. */
int pinfold_extract_advance(struct pinfold_extract *extract, json_t **record,
			    struct pinfold_error *err);

/* Once the log is complete: returns each of the records in order, as pinfold_log_next() does. */
int pinfold_extract_next(struct pinfold_extract *extract, json_t **record,
			 struct pinfold_error *err);

#endif
