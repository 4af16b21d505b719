/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The addresses in git's configuration that a run changed: the user's next push goes there. */
#ifndef PINFOLD_GIT_REMOTES_H
#define PINFOLD_GIT_REMOTES_H

#include "git/check.h"
#include "git/findings.h"
#include "guard/folder_entry.h"
#include "rules/facts.h"

/* Starts out zeroed. */
struct pinfold_remotes {
	struct pinfold_remotes_file *files;
	size_t count;
	bool overflowed;
};

/* Notes a change, or the deletion, of the configuration at @entry. */
void pinfold_remotes_add(struct pinfold_remotes *remotes, const struct pinfold_folder_entry *entry,
			 const struct pinfold_git_change *change,
			 const struct pinfold_facts *facts);
void pinfold_remotes_find(const struct pinfold_remotes *remotes,
			  struct pinfold_git_findings *findings);
void pinfold_remotes_clear(struct pinfold_remotes *remotes);

#endif
