// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/nearest_word.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#define WORD_MAX 64

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The edit distance, in which swapping two neighbours counts as one edit. */
static size_t distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, WORD_MAX), columns = strnlen(b, WORD_MAX);
	unsigned char cost[WORD_MAX + 1][WORD_MAX + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			int best = i + j;

			if (i && j) {
				best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
				best = MIN(best, cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
			}
			if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

bool pinfold_nearest_offer(struct pinfold_nearest *nearest, const char *word)
{
	size_t edits = distance(nearest->typed, word);

	/* "environment" for "env", "allowed_hosts" for "allow". */
	if (strlen(word) > 2 && strcasestr(nearest->typed, word))
		edits = MIN(edits, 2);
	if (nearest->word && edits >= nearest->distance)
		return false;
	nearest->word = word;
	nearest->distance = edits;
	return true;
}

bool pinfold_nearest_is_close(const struct pinfold_nearest *nearest)
{
	return nearest->word && nearest->distance <= MAX(2, strlen(nearest->typed) / 3) &&
	       nearest->distance < strlen(nearest->word);
}
