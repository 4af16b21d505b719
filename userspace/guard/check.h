/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges a change to a guarded file by its content. */
#ifndef PINFOLD_GUARD_CHECK_H
#define PINFOLD_GUARD_CHECK_H

#include "policy/rulebook.h"

#define PINFOLD_GUARD_JSON_MAX (16 << 20)
#define PINFOLD_GUARD_GIT_MAX (1 << 20)

/* A NUL follows the bytes. A file that isn't there is an empty one. */
struct pinfold_content {
	char *data;
	size_t size;
};

struct pinfold_change {
	struct pinfold_content before;
	struct pinfold_content after;
	const char *workspace;
	const struct pinfold_strv *secrets; /* those that the run was given, or NULL */
	bool own_repository; /* this is the main configuration of one that the label made */
	bool adds_local_remote; /* a result: the user should hear of it */
};

size_t pinfold_guard_limit(const struct pinfold_rule *rule);

/* These return 0, or -1 with a reason that names the key. */
int pinfold_guard_check(const struct pinfold_rule *rule, struct pinfold_change *change,
			struct pinfold_error *why);
int pinfold_guard_check_json(const struct pinfold_rule *rule, const struct pinfold_change *change,
			     struct pinfold_error *why);
int pinfold_guard_check_git(const struct pinfold_rule *rule, struct pinfold_change *change,
			    struct pinfold_error *why);
int pinfold_guard_check_rebase(const struct pinfold_change *change, struct pinfold_error *why);

/* The steps of pinfold_guard_check_git() that come before and after git's parser, for the fuzzer. */
int pinfold_guard_check_git_lines(const struct pinfold_change *change, struct pinfold_error *why);
int pinfold_guard_check_git_entries(const struct pinfold_rule *rule, struct pinfold_change *change,
				    const struct pinfold_strv *before,
				    const struct pinfold_strv *after, struct pinfold_error *why);

#endif
