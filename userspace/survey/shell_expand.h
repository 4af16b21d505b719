/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a shell's word may expand to, found without running anything. A variable has
 * every value that any branch gave it. Values are patterns, as in rules/glob.h.
 */
#ifndef PINFOLD_SURVEY_SHELL_EXPAND_H
#define PINFOLD_SURVEY_SHELL_EXPAND_H

#include "util/strv.h"

/* Marks the part of a value that is only known when the script runs. */
#define PINFOLD_EXPAND_UNKNOWN 1

/* Starts out zeroed. */
struct pinfold_scope {
	struct pinfold_scope_variable *variables;
	size_t count;
	bool inherits; /* the caller's environment */
	struct pinfold_strv self; /* the script's own paths, as patterns */
};

/* The values that the script has given to @name, for the caller to change. */
struct pinfold_strv *pinfold_scope_values(struct pinfold_scope *scope, const char *name);
void pinfold_scope_release(struct pinfold_scope *scope);

/* Adds the values of @word, which has its quotes, to @values. */
void pinfold_expand_word(struct pinfold_scope *scope, const char *word,
			 struct pinfold_strv *values);

#endif
