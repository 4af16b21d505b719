/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command's environment: what the policy and the flags keep or set, and nothing else. */
#ifndef PINFOLD_LAUNCH_ENVIRONMENT_H
#define PINFOLD_LAUNCH_ENVIRONMENT_H

#include "rules/policy.h"

#define PINFOLD_JAVA_VARIABLE "JAVA_TOOL_OPTIONS"

/* Starts out zeroed. */
struct pinfold_environment {
	struct pinfold_strv variables; /* NAME=VALUE */
	struct pinfold_strv secrets; /* the values that records must not show */
	struct pinfold_strv explicit; /* the names that a flag, env.secret or env.set passes on */
};

void pinfold_environment_add_policy(struct pinfold_environment *env,
				    const struct pinfold_policy *policy,
				    const struct pinfold_facts *facts);

/* @words are the arguments of --env, or with @secret those of --secret. */
int pinfold_environment_add_flags(struct pinfold_environment *env, const struct pinfold_strv *words,
				  bool secret, struct pinfold_error *err);

/* Sets a variable in @env, in place of any earlier value. */
void pinfold_environment_set(struct pinfold_strv *env, const char *name, const char *value);
/* Adds @more to the variable, after a space. */
void pinfold_environment_append(struct pinfold_strv *env, const char *name, const char *more);

void pinfold_environment_clear(struct pinfold_environment *env);

#endif
