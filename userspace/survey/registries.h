/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the registries that the user's package managers use. Each tool is run outside any
 * project, so that its defaults count and a repository's configuration doesn't.
 */
#ifndef PINFOLD_SURVEY_REGISTRIES_H
#define PINFOLD_SURVEY_REGISTRIES_H

#include "rules/facts.h"
#include "survey/found_registries.h"

/* Each adds what it finds, and nothing if the tool isn't installed. */
void pinfold_registries_ask_npm(struct pinfold_registries *found,
				const struct pinfold_facts *facts);
void pinfold_registries_ask_pip(struct pinfold_registries *found,
				const struct pinfold_facts *facts);
void pinfold_registries_ask_cargo(struct pinfold_registries *found,
				  const struct pinfold_facts *facts);
void pinfold_registries_ask_go(struct pinfold_registries *found, const struct pinfold_facts *facts);

void pinfold_registries_clear(struct pinfold_registries *found);

#endif
