/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The repositories that a run changes or consults, each with the developer's own commits.
 *
 * The refs are read just before the label's first change to a git folder, and left in the store
 * as a marker until the run has examined what it added. A run that finds another's marker goes by
 * that, so nothing counts as the developer's that a live or killed run may have brought in.
 */
#ifndef PINFOLD_HELD_REPOSITORIES_H
#define PINFOLD_HELD_REPOSITORIES_H

#include "git/own_commits.h"
#include "held/foreign.h"
#include "held/permit.h"

struct pinfold_held_repository {
	int folder; /* the git folder, which the label may move */
	char *git_dir; /* the common one */
	char *top; /* where the rules for its paths are looked up; NULL for a bare one */
	bool made; /* by this run */
	bool marked;
	long long since; /* when @tips were read, in seconds */
	json_t *tips;
	struct pinfold_foreign foreign;
	struct pinfold_object_reader reader;
	struct pinfold_own_commits own;
};

/* Starts out zeroed, but for the first three, which are borrowed. */
struct pinfold_held_repositories {
	const struct pinfold_held_rules *rules;
	struct pinfold_held_store *store;
	int root;
	struct pinfold_held_repository **items;
	size_t count;
};

/* Marks the workspace's repository now if no question would tell of its first change. */
void pinfold_held_repositories_start(struct pinfold_held_repositories *all);

/* Call it before the label changes @path. */
void pinfold_held_repositories_notice(struct pinfold_held_repositories *all, const char *path,
				      bool in_place);

/* NULL if the label may have changed the repository unnoticed. */
struct pinfold_held_repository *pinfold_held_repositories_get(struct pinfold_held_repositories *all,
							      const char *git_dir);
/* The workspace's, or NULL. */
struct pinfold_held_repository *
pinfold_held_repositories_main(struct pinfold_held_repositories *all);

/* Follows a git folder that has moved. Returns false if it is gone. */
bool pinfold_held_repository_locate(struct pinfold_held_repository *repository);

/* Removes the markers of this run and of dead ones. What they stood for must be saved. */
void pinfold_held_repositories_unmark(struct pinfold_held_repositories *all,
				      const struct pinfold_held_repository *repository);

/* Ends the git processes, and saves what has come to be trusted. */
void pinfold_held_repositories_rest(struct pinfold_held_repositories *all);
void pinfold_held_repositories_clear(struct pinfold_held_repositories *all);

/* False if @folder is no git folder and in none, so that no change in it needs that notice. */
bool pinfold_held_may_be_git_folder(const struct pinfold_held_rules *rules, const char *folder);

#endif
