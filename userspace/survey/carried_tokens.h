/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The secrets in an agent's settings: which the proxy lends, and which the label does without. */
#ifndef PINFOLD_SURVEY_CARRIED_TOKENS_H
#define PINFOLD_SURVEY_CARRIED_TOKENS_H

#include "rules/policy.h"
#include "survey/carried_paths.h"

/* One file of settings, as it is carried over. All of this is borrowed. */
struct pinfold_carried_file {
	const struct pinfold_carrier *carrier;
	struct pinfold_policy *policy;
	const char *written; /* its path, as the policy has it */
	const char *path;
	struct pinfold_strv *in_use; /* the key paths of what comes along, and the texts in it */
};

/* Says that what @key_path names is left behind. */
void pinfold_carried_leave(const struct pinfold_carried_file *file, const char *key_path,
			   const char *why);

/* Says so if @value takes a variable that the label won't have. */
void pinfold_carried_check_variable(const struct pinfold_carried_file *file, const char *key_path,
				    const char *value);

/* Makes credentials of the tokens that @server sends. With no @host, the proxy can't hold them. */
void pinfold_carried_lend(const struct pinfold_carried_file *file, const char *key_path,
			  const char *host, json_t *server);

/* Gives placeholders for the tokens in the headers of a @server that has no URL. */
void pinfold_carried_hide_headers(const struct pinfold_carried_file *file, const char *key_path,
				  json_t *server);

/* Gives placeholders for the tokens of the MCP servers beneath @value that aren't in use. */
void pinfold_carried_hide_unused(const struct pinfold_carried_file *file, const char *key_path,
				 json_t *value);

/* Sets the variables of a .env file, since a credential in it closes it to the label. */
void pinfold_carried_set_variables(const struct pinfold_carried_file *file, json_t *variables);

#endif
