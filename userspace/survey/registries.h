/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the registries that the user's package managers use. Each tool is run outside any
 * project, so that its defaults count and a repository's configuration doesn't.
 */
#ifndef PINFOLD_SURVEY_REGISTRIES_H
#define PINFOLD_SURVEY_REGISTRIES_H

#include "rules/facts.h"
#include "util/buffer.h"

/* Starts out zeroed. No password or token gets in. */
struct pinfold_registries {
	struct pinfold_strv hosts; /* as network.allow spells them */
	struct pinfold_strv settings; /* "NAME=VALUE": the same choices, for inside a label */
	struct pinfold_buffer
		npmrc; /* likewise, for npm's scopes, which no shell variable can set */
	struct pinfold_strv tokens; /* the variables that @npmrc refers to */
};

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
