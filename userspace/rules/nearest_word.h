/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the word that a misspelt one was meant to be. */
#ifndef PINFOLD_RULES_NEAREST_WORD_H
#define PINFOLD_RULES_NEAREST_WORD_H

#include <stdbool.h>
#include <stddef.h>

/* Starts out with just @typed. */
struct pinfold_nearest {
	const char *typed;
	const char *word; /* the nearest so far */
	size_t distance;
};

/* Keeps @word, which it borrows, if it is the nearest yet. Returns whether it is. */
bool pinfold_nearest_offer(struct pinfold_nearest *nearest, const char *word);

/* Whether the nearest word is close enough to suggest. */
bool pinfold_nearest_is_close(const struct pinfold_nearest *nearest);

#endif
