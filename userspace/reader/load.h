/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the files that a policy is made of, and merges them. */
#ifndef PINFOLD_READER_LOAD_H
#define PINFOLD_READER_LOAD_H

#include "reader/folders.h"
#include "rules/policy.h"

/*
 * Merges base, the floor and each of @sources. A source with a slash or a YAML
 * suffix is a file. Any other is a name, and stands for every NAME.yaml in @dirs.
 * @mode is the command line's, or NULL. On failure @policy is left empty.
 */
int pinfold_policy_load(struct pinfold_policy *policy, const struct pinfold_policy_dirs *dirs,
			const struct pinfold_strv *sources, const char *mode,
			struct pinfold_error *err);

/* Reads the first file of the policy @name, and none that it extends. */
int pinfold_policy_read_alone(struct pinfold_policy *policy, const struct pinfold_policy_dirs *dirs,
			      const char *name, struct pinfold_error *err);

/* Returns a new line about the policy @name: its description, or what is wrong with it. */
char *pinfold_policy_describe(const struct pinfold_policy_dirs *dirs, const char *name);

#endif
