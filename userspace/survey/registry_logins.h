/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns the tokens in the user's package managers' settings into credentials that can only
 * download. A credential says where its token lies, and doesn't hold it.
 */
#ifndef PINFOLD_SURVEY_REGISTRY_LOGINS_H
#define PINFOLD_SURVEY_REGISTRY_LOGINS_H

#include "rules/facts.h"
#include "survey/found_registries.h"

/* @path is the user's npmrc. Only the registries that were found already count. */
void pinfold_registry_logins_add_npm(struct pinfold_registries *found,
				     const struct pinfold_facts *facts, const char *path);

/* @server is as network.allow spells it. @user is that of its URL, or NULL. */
void pinfold_registry_logins_add_pip(struct pinfold_registries *found,
				     const struct pinfold_facts *facts, const char *server,
				     const char *user);
void pinfold_registry_logins_add_cargo(struct pinfold_registries *found,
				       const struct pinfold_facts *facts, const char *server,
				       const char *name);

void pinfold_registry_logins_add_yarn(struct pinfold_registries *found,
				      const struct pinfold_facts *facts, const char *server,
				      const char *user);

/* @source has the "user" and the "command" of the credential. */
void pinfold_registry_logins_add_maven(struct pinfold_registries *found, const char *server,
				       json_t *source);

#endif
