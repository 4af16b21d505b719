/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opens the files that an agent's own settings name, as far as that is safe. */
#ifndef PINFOLD_SURVEY_CARRIED_PATHS_H
#define PINFOLD_SURVEY_CARRIED_PATHS_H

#include "survey/context.h"
#include "rules/rulebook.h"

#define PINFOLD_CARRIED_RULE "carried:servers"

/* All of this is borrowed. */
struct pinfold_carrier {
	const struct pinfold_context *context;
	struct pinfold_rulebook *book;
	struct pinfold_strv *left_behind; /* gets a few words on each thing that can't be opened */
};

/* Whether no label with these rules could have written @path, and it came with no repository. */
bool pinfold_carrier_trusts(const struct pinfold_carrier *carrier, const char *path);

/* Adds "@path (@why)" to what is left behind. */
void pinfold_carrier_leave(const struct pinfold_carrier *carrier, const char *path,
			   const char *why);

/* Opens @word for reading if it is an absolute path that exists. For a program, that is its package. */
void pinfold_carrier_open(const struct pinfold_carrier *carrier, const char *word);

/* Opens what the shell's @command names, and the logs that it or its scripts append to. */
void pinfold_carrier_open_command(const struct pinfold_carrier *carrier, const char *command);

#endif
