/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One generation of a label's rules. A live change never edits the generation in force. It
 * builds a new one, has the kernel accept that, and then replaces the old one whole.
 *
 * A run keeps the generation in force at one address. So a part of the supervisor may hold a
 * pointer to the struct, but must not keep one to a rule or a table between two events.
 */
#ifndef PINFOLD_SURVEY_GENERATION_H
#define PINFOLD_SURVEY_GENERATION_H

#include "../../kmod/dfa.h"
#include "compiler/compile.h"
#include "control/client.h"
#include "survey/context.h"
#include "survey/objects.h"

/* Starts out zeroed. */
struct pinfold_generation {
	struct pinfold_policy policy;
	struct pinfold_rulebook book; /* the policy's rules, resolved for this machine */
	struct pinfold_objects objects; /* those that the kernel doesn't have yet */
	struct pinfold_table *table; /* NULL until it is compiled */
	size_t table_size;
	struct pinfold_dfa dfa; /* a view of the table, for matching */
	struct pinfold_strv left_behind; /* what the agent's settings name in vain */
	unsigned int number; /* how many generations were in force before it */
};

/*
 * Reads the policy files and resolves their rules. pinfold_aliases_add() must follow.
 * Release @generation afterwards, whatever the result.
 */
int pinfold_generation_read(struct pinfold_generation *generation,
			    const struct pinfold_context *context,
			    const struct pinfold_setup_options *options, struct pinfold_error *err);

/* For a reload: reads the files as they are now, and adds the aliases. */
int pinfold_generation_reread(struct pinfold_generation *generation,
			      const struct pinfold_context *context,
			      const struct pinfold_setup_options *options,
			      struct pinfold_error *err);
int pinfold_generation_check_rereadable(const struct pinfold_strv *policies,
					struct pinfold_error *err);

/* Copies the policy and the rulebook, but not the objects or the table. */
void pinfold_generation_copy_rules(struct pinfold_generation *copy,
				   const struct pinfold_generation *model);

/* Makes the table. @options may be NULL. */
int pinfold_generation_compile(struct pinfold_generation *generation,
			       const struct pinfold_context *context,
			       const struct pinfold_compile_options *options,
			       struct pinfold_error *err);

/* The table and the objects, borrowed. */
struct pinfold_contents pinfold_generation_contents(const struct pinfold_generation *generation);
/* The same, with the limits and a new JSON rulebook. */
struct pinfold_control_policy
pinfold_generation_for_loader(const struct pinfold_generation *generation);

/* Releases what @generation holds, and moves @next into its place. @next is left empty. */
void pinfold_generation_replace(struct pinfold_generation *generation,
				struct pinfold_generation *next);
void pinfold_generation_release(struct pinfold_generation *generation);

#define __generation __cleanup(pinfold_generation_release)

#endif
