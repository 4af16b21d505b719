/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of what the closing summary and `pinfold report` say about a run's changes. */
#ifndef PINFOLD_SUMMARY_ITEM_H
#define PINFOLD_SUMMARY_ITEM_H

#include <stddef.h>

enum pinfold_review_kind {
	PINFOLD_REVIEW_NEW,
	PINFOLD_REVIEW_CHANGED,
	PINFOLD_REVIEW_DELETED,
	PINFOLD_REVIEW_LINK,
	PINFOLD_REVIEW_HIDDEN, /* it can run, and `git status` may not show it */
	PINFOLD_REVIEW_LOST, /* work that git can't bring back; it has a list of its own */
};

/* @path, @destination and @ref may hold any bytes. */
struct pinfold_review_item {
	enum pinfold_review_kind kind;
	char *path; /* a folder's ends in a slash */
	char *reason; /* why it needs review, or how it was lost */
	char *destination; /* where a link finally leads; otherwise NULL */
	char *ref; /* what the git folder at @path lost: "branch topic", "history"; or NULL */
};

/* Starts out zeroed, and owns the items' strings. */
struct pinfold_review_items {
	struct pinfold_review_item *items;
	size_t count;
};

/* One word: "new", "hidden" and so on. */
const char *pinfold_review_kind_name(enum pinfold_review_kind kind);

/* Copies the strings. The result is valid until the next call. */
struct pinfold_review_item *pinfold_review_items_add(struct pinfold_review_items *list,
						     enum pinfold_review_kind kind,
						     const char *path, const char *reason);
void pinfold_review_items_clear(struct pinfold_review_items *list);

#endif
