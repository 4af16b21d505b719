/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The account of what a run changed: for each path in its journal, the version that is kept, and
 * what is there now. The summary, report, diff, undo and redo all read it.
 */
#ifndef PINFOLD_VERSIONS_ACCOUNT_H
#define PINFOLD_VERSIONS_ACCOUNT_H

#include "versions/journal.h"
#include "versions/tree.h"

struct pinfold_change {
	const char *path; /* absolute, with no final slash */
	struct pinfold_version kept; /* what undo, or redo, would put back; its text is borrowed */
	struct pinfold_version now;
	bool differs; /* in type, mode, link text or bytes; otherwise there is nothing to show */
	bool same_bytes; /* both are regular files, and at most the mode differs */
	bool foreign; /* something outside the label has changed it since */
	bool lost; /* the kept file's bytes are nowhere to be found */

	/* For undo and redo. */
	bool compared; /* it has a version to go back to; otherwise @kept is empty */
	struct pinfold_status origin; /* @now, or the file that it replaced with the same content */
	bool written; /* the label wrote to it in place */
	bool undone; /* it no longer holds what the run left */
	bool interrupted; /* one of them began to replace it, and didn't say that it had */
	struct pinfold_status stored; /* what the store has under the kept version's number */
	const struct pinfold_note *left; /* if @now is taken from it; see as_left */
	uint64_t inode; /* that is really there */
	struct pinfold_change *holder; /* if that is nothing: where the kept inode is now */
};

struct pinfold_account_options {
	uint64_t since; /* keep to the changes from this time on, in nanoseconds; 0: all */
	bool redo; /* compare with what the run left, for the paths that were undone */
	bool as_left; /* only to show: take what the run left for what an undone path holds now */
	bool lock; /* so that the caller can add to the journal */
	uint64_t ended; /* when the label ended, in case the journal doesn't say; 0: it runs */
};

struct pinfold_account {
	const char *workspace;
	const char *command; /* quoted for a shell */
	uint64_t launched;
	bool redo; /* as was asked for */
	uint64_t since; /* as was asked for, or 0 if that is before the launch */
	struct pinfold_change *changes; /* sorted by path, as strcmp() does */
	size_t count;
	struct pinfold_tree tree;

	int run; /* the run's folder */
	struct pinfold_journal journal;
	uint64_t last_content; /* the highest number in the journal */
	const struct pinfold_note **files; /* the notes that keep a regular file, by inode */
	size_t file_count;
	struct pinfold_change **present; /* the changes that hold a regular file, by origin */
	size_t present_count;
};

/*
 * Reads the run in the store's @folder. A live run can be read too. Fails if the workspace is no
 * longer at its path. The message doesn't name the run.
 */
struct pinfold_account *pinfold_account_read(const char *folder,
					     const struct pinfold_account_options *options,
					     struct pinfold_error *err);
void pinfold_account_free(struct pinfold_account *account);

PINFOLD_DEFINE_CLEANUP(struct pinfold_account *, pinfold_account_free)
#define __account __cleanup(pinfold_account_freep)

/* The change to @path, whether or not it differs; or NULL. */
struct pinfold_change *pinfold_account_find(const struct pinfold_account *account,
					    const char *path);

/*
 * Whether the file at @change's path still has the bytes of @kept, given that the store has none.
 */
bool pinfold_change_holds(const struct pinfold_change *change, const struct pinfold_status *kept);

/* These open a regular file's bytes for reading, and fail with errno set. */
int pinfold_account_open_kept(struct pinfold_account *account, const struct pinfold_change *change);
int pinfold_account_open_now(struct pinfold_account *account, const struct pinfold_change *change);

/*
 * The index in @files, or in @present, of the first item that has @inode, or of where it would be.
 */
size_t pinfold_account_first_file(const struct pinfold_account *account, uint64_t inode);
size_t pinfold_account_first_present(const struct pinfold_account *account, uint64_t inode);

#endif
