/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges a change to a guarded file by its content. */
#ifndef PINFOLD_GUARD_CHECK_H
#define PINFOLD_GUARD_CHECK_H

#include "rules/rulebook.h"

#define PINFOLD_GUARD_JSON_MAX (16 << 20)
#define PINFOLD_GUARD_GIT_MAX (1 << 20)
#define PINFOLD_GUARD_INDEX_MAX (256 << 20)

/* A NUL follows the bytes. A file that isn't there is an empty one. */
struct pinfold_content {
	char *data;
	size_t size;
};

struct pinfold_change {
	struct pinfold_content before;
	struct pinfold_content after;
	const char *path;
	const char *workspace;
	const struct pinfold_strv *secrets; /* those that the run was given, or NULL */
	const struct pinfold_rulebook *book;
	int root; /* for looking up the paths that the content names */
	bool own_repository; /* the label made the repository that this file belongs to */
	size_t hash_size; /* in an index, the bytes of an object's name */

	/* Results, for git's configuration. */
	bool changes_hash;
	struct pinfold_strv old_addresses; /* "KEY\nADDRESS" */
	struct pinfold_strv new_addresses;
};

void pinfold_change_clear_results(struct pinfold_change *change);

/* What the supervisor must know of a file of format git-state, beside its content. */
enum pinfold_git_file_kind {
	PINFOLD_GIT_FILE_OTHER,
	PINFOLD_GIT_FILE_INDEX,
	PINFOLD_GIT_FILE_HEAD,
	PINFOLD_GIT_FILE_ALTERNATES,
	PINFOLD_GIT_FILE_IN_PLACE, /* git saves it without a lock file */
	PINFOLD_GIT_FILE_RERERE, /* no content is safe, so it lands empty */
};

struct pinfold_git_file {
	const char *name;
	enum pinfold_git_file_kind kind;
	size_t limit;
	int (*check)(struct pinfold_change *change, struct pinfold_error *why);
};

/* NULL unless @rule's format is git-state, and knows the name. */
const struct pinfold_git_file *pinfold_git_file_find(const struct pinfold_rule *rule,
						     const char *path);

size_t pinfold_guard_limit(const struct pinfold_rule *rule, const char *path);

/* These return 0, or -1 with a reason that names the key. The first applies each guard of the book. */
int pinfold_guard_check_all(struct pinfold_change *change, struct pinfold_error *why);
int pinfold_guard_check(const struct pinfold_rule *rule, struct pinfold_change *change,
			struct pinfold_error *why);
int pinfold_guard_check_json(const struct pinfold_rule *rule, const struct pinfold_change *change,
			     struct pinfold_error *why);
int pinfold_guard_check_git(const struct pinfold_rule *rule, struct pinfold_change *change,
			    struct pinfold_error *why);
int pinfold_guard_check_git_state(const struct pinfold_rule *rule, struct pinfold_change *change,
				  struct pinfold_error *why);
int pinfold_guard_check_index(struct pinfold_change *change, struct pinfold_error *why);
int pinfold_guard_check_rebase(const struct pinfold_change *change, struct pinfold_error *why);

/* The steps of pinfold_guard_check_git() that come before and after git's parser, for the fuzzer. */
int pinfold_guard_check_git_lines(const struct pinfold_change *change, struct pinfold_error *why);
int pinfold_guard_check_git_entries(const struct pinfold_rule *rule, struct pinfold_change *change,
				    const struct pinfold_strv *before,
				    const struct pinfold_strv *after, struct pinfold_error *why);

#endif
