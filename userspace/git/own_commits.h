/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The developer's own commits: those that the refs reached before a label could move them. They
 * are read newest first, and only as far as a question needs.
 */
#ifndef PINFOLD_GIT_OWN_COMMITS_H
#define PINFOLD_GIT_OWN_COMMITS_H

#include "git/object_format.h"

#define PINFOLD_OWN_COMMITS_MAX 10000 /* beyond those that refs name */

struct pinfold_own_commits {
	struct pinfold_object_reader *reader;
	const json_t *foreign; /* a set of objects that are never read */
	json_t *seen; /* the set of commits that have been reached */
	struct pinfold_unread_commit *unread;
	size_t unread_count;
	size_t left; /* that may still be read */
	struct pinfold_strv trees; /* of those that have been read; HEAD's is the first */
};

/* @tips is as in git/commits.h. The other two are borrowed. */
void pinfold_own_commits_init(struct pinfold_own_commits *own, struct pinfold_object_reader *reader,
			      json_t *tips, const json_t *foreign);
void pinfold_own_commits_clear(struct pinfold_own_commits *own);

bool pinfold_own_commits_include(struct pinfold_own_commits *own, const char *id);

/* Whether one of them has, at the path @name, a file with git's @mode and one of the @ids. */
bool pinfold_own_commits_have(struct pinfold_own_commits *own, const char *name, unsigned int mode,
			      const struct pinfold_strv *ids);
/* Whether one of them has nothing there. */
bool pinfold_own_commits_lack(struct pinfold_own_commits *own, const char *name);

/* The tree of the commit that HEAD named, or NULL. */
const char *pinfold_own_commits_head_tree(struct pinfold_own_commits *own);

#endif
