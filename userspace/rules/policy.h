/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A policy as it is written, with its variables still in it. From files to the kernel:
 *
 *	pinfold_policy_load()		reads and merges (reader/)
 *	pinfold_policy_grant()		adds the command line's grants
 *	pinfold_policy_resolve()	puts in the facts of the machine: a rulebook
 *	pinfold_table_compile()		makes the kernel's table (compiler/)
 */
#ifndef PINFOLD_RULES_POLICY_H
#define PINFOLD_RULES_POLICY_H

#include <jansson.h>
#include <stdint.h>

#include "rules/facts.h"
#include "rules/host.h"
#include "rules/rulebook.h"

struct pinfold_setting {
	char *name;
	char *value;
};

struct pinfold_settings {
	struct pinfold_setting *items;
	size_t count;
};

void pinfold_settings_add(struct pinfold_settings *settings, const char *name, const char *value);
struct pinfold_setting *pinfold_settings_find(const struct pinfold_settings *settings,
					      const char *name);
void pinfold_settings_release(struct pinfold_settings *settings);

/* Starts out zeroed. */
struct pinfold_policy {
	struct pinfold_strv names; /* of the policies that were merged, in order */
	struct pinfold_strv files; /* their real paths; resolving protects them */
	char *description; /* of one file; merging drops it */
	enum pinfold_mode mode;
	bool forbids_holding; /* nothing waits for review: what is protected is denied */
	bool forbids_remote_tools; /* a model request may not have its provider fetch anything */
	bool respond; /* detections act, and don't just alert */

	struct pinfold_rulebook rules;
	struct pinfold_strv lifted; /* names */
	bool exec_list; /* exec.allow is set, even if empty */

	struct pinfold_hosts hosts; /* network.allow and network.model */
	bool narrow; /* network.after_taint is set: a taint leaves only the next two */
	bool lasting_model;
	struct pinfold_hosts lasting;
	struct pinfold_hosts quiet_hosts; /* the proxy's refusals of these are quiet */

	json_t *credentials; /* an array, as in rules/credentials.h; NULL if there are none */

	struct pinfold_strv env_keep; /* names, with fnmatch(3) wildcards */
	struct pinfold_strv env_secret; /* names: kept, and masked in records */
	struct pinfold_settings env_set; /* values go through pinfold_facts_substitute() */

	/* name: a command's base name. value: an argument to go after it, substituted likewise. */
	struct pinfold_settings args;

	/* name: a file of an agent's settings. value: a key path in it, beneath which grants are found. */
	struct pinfold_settings carried;

	/* Paths beneath $STATE, $CACHE or $TMPDIR to make before the launch, if they are missing. */
	struct pinfold_strv state_folders;
	struct pinfold_settings
		state_copies; /* name: such a path. value: the file to copy, if any */
	struct pinfold_settings state_links; /* likewise, a symbolic link to it */
	struct pinfold_settings state_tokens; /* name: a copy. value: a key path that is renewed */

	uint64_t memory_limit; /* bytes; 0: none */
	uint64_t pids_limit;
	uint64_t versions_limit; /* bytes of the store; 0: the usual */
};

enum pinfold_grant {
	PINFOLD_GRANT_READ,
	PINFOLD_GRANT_WRITE,
	PINFOLD_GRANT_SOCKET,
	PINFOLD_GRANT_HOLD,
	PINFOLD_GRANT_HOST,
	PINFOLD_GRANT_CREDENTIAL,
};

static inline bool pinfold_grant_takes_path(enum pinfold_grant grant, const char *target)
{
	return grant < PINFOLD_GRANT_HOST && (grant != PINFOLD_GRANT_SOCKET || *target != '@');
}

/* As in the flag: "read" and so on. */
const char *pinfold_grant_name(enum pinfold_grant grant);

/*
 * Adds a rule named "command-line:read" or the like. @target is a host as in
 * network.allow, "VARIABLE=HOST", or a literal path: absolute, from the workspace, or "@name".
 */
int pinfold_policy_grant(struct pinfold_policy *policy, enum pinfold_grant grant,
			 const char *target, struct pinfold_error *err);

/* Adds the credential for "VARIABLE=HOST", and opens its hosts. */
int pinfold_policy_add_credential(struct pinfold_policy *policy, const char *rule_name,
				  const char *word, struct pinfold_error *err);

/* Fails if the policy forbids holding. */
int pinfold_policy_check_holding(const struct pinfold_policy *policy, struct pinfold_error *err);

/* Whether a connection that the policy allows is still allowed once the label is tainted. */
bool pinfold_policy_outlasts_taint(const struct pinfold_policy *policy,
				   const struct pinfold_host *host, uint16_t port);

/*
 * Fills in @book, which starts out empty, with resolved patterns and Pinfold's
 * own rules. A program that exec names is spelt out in each folder of $PATH.
 */
int pinfold_policy_resolve(const struct pinfold_policy *policy, const struct pinfold_facts *facts,
			   struct pinfold_rulebook *book, struct pinfold_error *err);

/* A copy that shares no memory with @model. */
struct pinfold_policy pinfold_policy_copy(const struct pinfold_policy *model);
void pinfold_policy_release(struct pinfold_policy *policy);

/* In the order of enum pinfold_mode. */
#define PINFOLD_MODE_NAMES "monitor", "essential", "enforce"

const char *pinfold_mode_name(enum pinfold_mode mode);

/* Returns the mode, or -1. */
int pinfold_mode_parse(const char *name);

#endif
