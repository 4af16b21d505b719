/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the entries for protected paths that a run changed in git's indexes. */
#ifndef PINFOLD_GIT_STAGED_H
#define PINFOLD_GIT_STAGED_H

#include "git/new_commits.h"

/* Looks up a path's PINFOLD_RIGHT_* bits. It is called for each entry of an index. */
struct pinfold_rights_source {
	unsigned int (*rights_of)(void *data, const char *path);
	void *data;
};

/* Whether to check out an entry with git's @mode at @path would change what the rules protect. */
bool pinfold_git_entry_is_protected(const struct pinfold_rights_source *source, const char *path,
				    unsigned int mode);

/* Starts out zeroed, but for @root and @source. */
struct pinfold_staged {
	int root;
	struct pinfold_rights_source source;
	json_t *indexes; /* git folder -> its protected entries, as the run found them */
	bool overflowed;
};

/* Call it before each change to the index in @git_dir. */
void pinfold_staged_add(struct pinfold_staged *staged, const char *git_dir);

typedef void pinfold_staged_fn(void *data, const char *top, const struct pinfold_git_entry *entry);

void pinfold_staged_visit(const struct pinfold_staged *staged, pinfold_staged_fn *visit,
			  void *data);
void pinfold_staged_clear(struct pinfold_staged *staged);

#endif
