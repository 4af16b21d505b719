/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Works out what the user must know about a label's changes: the work that was lost, and what to
 * review before running anything. The closing summary and `pinfold report` both print these items.
 *
 * They come from the run's account. The log stands in for it where paths aren't kept, and when
 * there is no account. It tells only of flagged files and links.
 */
#ifndef PINFOLD_SUMMARY_REVIEW_H
#define PINFOLD_SUMMARY_REVIEW_H

#include "../../kmod/dfa.h"
#include "audit/entry.h"
#include "audit/log.h"
#include "rules/facts.h"
#include "rules/rulebook.h"
#include "summary/item.h"
#include "versions/account.h"

#define PINFOLD_REVIEW_MAX 10000 /* flagged files, and as many links */
#define PINFOLD_REVIEW_LINK_REASON "a link to where protected names don't hold"

/* Starts out zeroed, but for @discards, and for @facts and @book, which are borrowed. */
struct pinfold_review {
	const struct pinfold_facts *facts;
	const struct pinfold_rulebook *book;
	bool discards; /* changes to kept paths are about to be undone, so leave them out */

	/* The results of pinfold_review_finish(). */
	struct pinfold_review_items lost;
	struct pinfold_review_items to_review; /* links first */
	bool incomplete; /* the label passed PINFOLD_REVIEW_MAX */

	json_t *files, *links; /* from the log: each maps a path to its state */
	size_t lookups; /* paths that were matched so far */
	struct pinfold_table *table; /* the flag rules, compiled; may be NULL */
	struct pinfold_dfa dfa;
};

/* Whether earlier versions of @path are kept. */
bool pinfold_review_is_kept(const struct pinfold_rulebook *book, const char *path);
bool pinfold_review_can_place_link(unsigned int op);

/* A filter for pinfold_log_filter(): false if an allowed record can't matter to @review. */
bool pinfold_review_wants(const struct pinfold_log_glance *glance, void *review);

/* Takes the label's records in order. */
void pinfold_review_add(struct pinfold_review *review, const struct pinfold_entry *entry);

/* Call it once, after the last record. It may run git. @account is NULL if there is none. */
void pinfold_review_finish(struct pinfold_review *review, struct pinfold_account *account);

/* Returns the new command that brings back @review's lost work. It is safe to print and paste. */
char *pinfold_review_undo_command(const struct pinfold_review *review, const char *label_name);

void pinfold_review_clear(struct pinfold_review *review);

#endif
