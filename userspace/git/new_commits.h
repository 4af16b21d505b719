/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Goes through what the commits change that a repository has gained beyond the developer's own. */
#ifndef PINFOLD_GIT_NEW_COMMITS_H
#define PINFOLD_GIT_NEW_COMMITS_H

#include "git/own_commits.h"

#define PINFOLD_NEW_COMMITS_MAX 5000

/* One path that a commit, or the index, changes. */
struct pinfold_git_entry {
	const char *place; /* the ref that reaches the commit, or NULL for the index */
	const char *name;
	unsigned int mode;
	const char *id; /* NULL if the path was removed */
};

struct pinfold_new_commits {
	struct pinfold_own_commits *own;
	const json_t *earlier; /* the tips that those began with */
	long long since; /* a commit from this second on is taken for new without a search */
	void (*visit)(void *data, const struct pinfold_git_entry *entry);
	void *data;
	json_t *unread; /* gets the objects that are missing, forged or past the limits */
};

/* Visits what each of @tips has changed, and then each new commit's entries, newest first. */
void pinfold_new_commits_scan(const struct pinfold_new_commits *scan, json_t *tips);

/* Adds the refs, each worktree's HEAD and the stashes to @tips. Returns 0, or -1. */
int pinfold_git_list_tips(struct pinfold_object_reader *reader, json_t *tips);

#endif
