/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Works out which of a label's changes the user should review before running anything:
 * flagged files, and new links into folders where names aren't protected. The closing
 * summary and `pinfold report` both print this one list.
 */
#ifndef PINFOLD_SUMMARY_REVIEW_H
#define PINFOLD_SUMMARY_REVIEW_H

#include "../../kmod/dfa.h"
#include "audit/entry.h"
#include "rules/facts.h"
#include "rules/rulebook.h"

#define PINFOLD_REVIEW_MAX 10000 /* flagged files, and as many links */
#define PINFOLD_REVIEW_LINK_REASON "a link to where protected names don't hold"

/* Starts out zeroed, but for @facts and @book, which are borrowed. */
struct pinfold_review {
	const struct pinfold_facts *facts;
	const struct pinfold_rulebook *book;
	bool incomplete; /* the label passed PINFOLD_REVIEW_MAX */

	json_t *files, *links; /* each maps a path to its state; a folder's path ends in a slash */
	size_t lookups; /* paths that were matched so far */
	struct pinfold_table *table; /* the flag rules, compiled; may be NULL */
	struct pinfold_dfa dfa;
};

enum pinfold_review_kind {
	PINFOLD_REVIEW_NEW,
	PINFOLD_REVIEW_CHANGED,
	PINFOLD_REVIEW_DELETED,
	PINFOLD_REVIEW_LINK,
};

struct pinfold_review_item {
	enum pinfold_review_kind kind;
	const char *path;
	const char *reason; /* why it needs review */
	const char *destination; /* where a link finally leads; otherwise NULL */
};

bool pinfold_review_can_place_link(unsigned int op);

/* A filter for pinfold_log_filter(): false if an allowed record can't matter to @review. */
bool pinfold_review_wants(unsigned int op, const char *target, void *review);

/* Takes the label's records in order. */
void pinfold_review_add(struct pinfold_review *review, const struct pinfold_entry *entry);

/* Calls @visit for each thing to review, links first. An item is valid only during its call. */
void pinfold_review_for_each(const struct pinfold_review *review,
			     void (*visit)(const struct pinfold_review_item *item, void *data),
			     void *data);

void pinfold_review_clear(struct pinfold_review *review);

#endif
