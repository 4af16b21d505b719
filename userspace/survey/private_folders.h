/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A run's private folders: TMPDIR, CACHE and STATE. Tools outside don't look there, so only
 * another run can execute what an agent leaves in them.
 */
#ifndef PINFOLD_SURVEY_PRIVATE_FOLDERS_H
#define PINFOLD_SURVEY_PRIVATE_FOLDERS_H

#include "rules/facts.h"
#include "util/error.h"

/* Hides the private folders of the user @uid, whose homes are in @facts, from the label. */
void pinfold_private_hide(struct pinfold_facts *facts, int root, uid_t uid);

/*
 * Adds the caller's CACHE, STATE, TMPDIR and DENIALS. With @create, CACHE and a new
 * TMPDIR are made. Otherwise @tmpdir is that of a run, or NULL for the next run's.
 */
int pinfold_private_add(struct pinfold_facts *facts, int root, const char *tmpdir, bool create,
			struct pinfold_error *err);

/* Makes the folder for compiled tables, which no label can reach. NULL if it can't be made. */
char *pinfold_private_tables(const struct pinfold_facts *facts, int root);

/* The folder @name in Pinfold's own state, which no label can reach. NULL if @create fails. */
char *pinfold_private_records(const struct pinfold_facts *facts, int root, const char *name,
			      bool create);

/*
 * The folder of the store of kept versions, which no label can reach. It need not exist. It lies in
 * the caller's state, or in /tmp if the home is another user's or is missing.
 */
char *pinfold_private_store(const struct pinfold_facts *facts, int root);

/* Removes as much as it can of a private folder that no label is using. */
void pinfold_private_remove_tree(const char *path);

/* Removes TMPDIR and DENIALS, once nothing runs in the label. */
void pinfold_private_remove(const struct pinfold_facts *facts);

#endif
