/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks the new content of a file in a git folder. Documentation/git.md has the rules. */
#ifndef PINFOLD_GIT_CHECK_H
#define PINFOLD_GIT_CHECK_H

#include "guard/change.h"

#define PINFOLD_GIT_FILE_MAX (1 << 20)
#define PINFOLD_GIT_INDEX_MAX (256 << 20)

/* The reason for refusing a HEAD in an ordinary folder. */
#define PINFOLD_GIT_UNCOVERED "it would make a repository whose hooks and settings no rule covers; give a bare one a name that ends in .git"

struct pinfold_git_change {
	struct pinfold_guard_change file;
	bool own_repository; /* the run made the repository that the file belongs to */
	size_t hash_size; /* for an index: the bytes of an object's name */

	/* Results of checking a configuration file. */
	bool changes_hash;
	struct pinfold_strv old_addresses; /* "KEY\nADDRESS" */
	struct pinfold_strv new_addresses;
};

/* Frees the results. The contents are the caller's. */
void pinfold_git_change_clear(struct pinfold_git_change *change);

#define __git_change __cleanup(pinfold_git_change_clear)

/* Each check returns 0, or -1 with the reason. */
int pinfold_git_check_config(const struct pinfold_rule *rule, struct pinfold_git_change *change,
			     struct pinfold_error *why);
int pinfold_git_check_index(const struct pinfold_git_change *change, struct pinfold_error *why);
int pinfold_git_check_rebase(const struct pinfold_guard_change *change, struct pinfold_error *why);
int pinfold_git_check_dot_git(const struct pinfold_git_change *change, struct pinfold_error *why);
int pinfold_git_check_commondir(const struct pinfold_git_change *change, struct pinfold_error *why);
int pinfold_git_check_gitdir(const struct pinfold_git_change *change, struct pinfold_error *why);
int pinfold_git_check_state(const struct pinfold_git_change *change, struct pinfold_error *why);

/* Applies each git guard of the rulebook that matches the path. */
int pinfold_git_check(struct pinfold_git_change *change, struct pinfold_error *why);

/* The steps of pinfold_git_check_config() that don't run git's parser, for the fuzzer. */
int pinfold_git_check_config_lines(const struct pinfold_guard_change *change,
				   struct pinfold_error *why);
int pinfold_git_check_config_entries(const struct pinfold_rule *rule,
				     struct pinfold_git_change *change,
				     const struct pinfold_strv *before,
				     const struct pinfold_strv *after, struct pinfold_error *why);

/* If the configuration changes in nothing but one new value of @key, returns that to be freed. */
char *pinfold_git_config_sole_change(const struct pinfold_guard_change *change, const char *key);

/*
 * Takes a new core.worktree out of a submodule's configuration. A label could make the path a link
 * later, and git outside would check out there. Git finds the work tree by its .git file instead.
 */
void pinfold_git_config_drop_work_tree(struct pinfold_guard_change *change);

/* Whether the file at @path lies in the git folder of a linked worktree. */
bool pinfold_git_is_worktree_record(const char *path);

/* Whether the folder of the file at @path is one that @book has the rules of a git folder for. */
bool pinfold_git_folder_is_covered(const struct pinfold_rulebook *book, const char *path);

/* The files of format git-state that need more than a check of their content. */
enum pinfold_git_file_kind {
	PINFOLD_GIT_FILE_OTHER,
	PINFOLD_GIT_FILE_INDEX,
	PINFOLD_GIT_FILE_HEAD,
	PINFOLD_GIT_FILE_ALTERNATES,
	PINFOLD_GIT_FILE_POINTER, /* .git, gitdir or commondir */
	PINFOLD_GIT_FILE_RERERE, /* no content is safe, so it is saved empty */
};

enum pinfold_git_file_kind pinfold_git_file_kind(const struct pinfold_rule *rule, const char *path);

#endif
