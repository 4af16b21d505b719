/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Patterns as a policy has them: relative, or beginning with "~", a variable or "**". */
#ifndef PINFOLD_RULES_PATTERN_H
#define PINFOLD_RULES_PATTERN_H

#include "rules/facts.h"
#include "rules/rulebook.h"

/* Checks @text, from a rule of @kind, and adds the patterns that its braces stand for. */
int pinfold_pattern_parse(const char *text, enum pinfold_rule_kind kind,
			  struct pinfold_strv *patterns, struct pinfold_error *err);

/* Adds the resolved forms of a parsed pattern. With @widely, "~" means each of the user's homes. */
void pinfold_pattern_resolve(const char *pattern, const struct pinfold_facts *facts, bool widely,
			     struct pinfold_strv *resolved);

/* Whether a parsed pattern is one name, such as that of a program. */
bool pinfold_pattern_is_name(const char *pattern);

#endif
