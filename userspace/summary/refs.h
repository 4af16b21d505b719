/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A repository's refs at the launch and at the end, and the commits that the run made between. */
#ifndef PINFOLD_SUMMARY_REFS_H
#define PINFOLD_SUMMARY_REFS_H

#include <jansson.h>

#include "summary/state.h"

#define PINFOLD_REFS_STASH "stash@{"

struct pinfold_refs {
	char *common_dir;
	uint64_t launched; /* in seconds */
	/* As in git/commits.h. Each stash is "stash@{N}", and a detached HEAD is "HEAD". */
	json_t *tips[PINFOLD_MOMENTS];
	bool unreadable; /* git couldn't list them */

	json_t *made, *committed; /* NULL until they are asked for */
};

struct pinfold_refs *pinfold_refs_read(struct pinfold_account *account, const char *common_dir);
void pinfold_refs_free(struct pinfold_refs *refs);

/* The new hash of the commit that HEAD in @git_dir led to; or NULL. */
char *pinfold_refs_head(const struct pinfold_refs *refs, struct pinfold_account *account,
			enum pinfold_moment moment, const char *git_dir);

/* Whether the run made the commit @hash, and a ref or a stash still reaches it. */
bool pinfold_refs_made(struct pinfold_refs *refs, const char *hash);
/* Whether such a commit changes the file @name. */
bool pinfold_refs_committed(struct pinfold_refs *refs, const char *name);

#endif
