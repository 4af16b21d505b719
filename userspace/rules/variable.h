/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The variables of a policy, which stand for facts of the machine. */
#ifndef PINFOLD_RULES_VARIABLE_H
#define PINFOLD_RULES_VARIABLE_H

#include "rules/facts.h"
#include "util/error.h"

struct pinfold_variable;

/*
 * If @text begins with "$NAME" or "${NAME}", stores its @length and returns the
 * variable. An unknown one gives NULL with a length; anything else, NULL with 0.
 */
const struct pinfold_variable *pinfold_variable_find(const char *text, size_t *length);

/* Likewise, but also takes a "~" that is a whole component, for $HOME. */
const struct pinfold_variable *pinfold_variable_find_root(const char *text, size_t *length);

/* Says that the variable at @text is unknown, and which one is nearest. Returns -1. */
int pinfold_variable_refuse(const char *text, struct pinfold_error *err);

/* Checks the variables anywhere in @text, as pinfold_facts_substitute() will read it. */
int pinfold_variable_check_text(const char *text, struct pinfold_error *err);

/* Adds the variable's values. With @widely, a path in the home is repeated for each home. */
void pinfold_variable_values(const struct pinfold_variable *variable,
			     const struct pinfold_facts *facts, bool widely,
			     struct pinfold_strv *values);

/* Adds the resolved patterns for @rest beneath each place that @variable stands for. */
void pinfold_variable_resolve(const struct pinfold_variable *variable,
			      const struct pinfold_facts *facts, bool widely, const char *rest,
			      struct pinfold_strv *resolved);

#endif
