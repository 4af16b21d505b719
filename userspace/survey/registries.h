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

/* Returns what the shell's @script printed, even if its tool is missing or fails. */
char *pinfold_registries_run(const struct pinfold_facts *facts, const char *script);

/* Looks for a login to @server. @hint is the user in its URL, or for cargo the registry's name. */
typedef void pinfold_login_fn(struct pinfold_registries *found, const struct pinfold_facts *facts,
			      const char *server, const char *hint);

/*
 * Adds the host of @url, and returns the new URL without its login; or NULL if it is no web address.
 * @add_login may be NULL.
 */
char *pinfold_registries_add_url(struct pinfold_registries *found,
				 const struct pinfold_facts *facts, const char *url,
				 pinfold_login_fn *add_login);

/*
 * Takes the lines of "NAME=WORDS" that @script prints. URLs among the words are added as hosts. Unless NAME is "-" or
 * there are no words, the line becomes a setting.
 */
void pinfold_registries_add_lines(struct pinfold_registries *found,
				  const struct pinfold_facts *facts, const char *script,
				  pinfold_login_fn *add_login);

void pinfold_registries_clear(struct pinfold_registries *found);

#endif
