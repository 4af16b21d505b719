/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kept paths that a label has changed. Each is noted in the journal before a change, and
 * again after it. A path that then differs was changed from outside, and what it holds becomes
 * the version that undo returns to.
 */
#ifndef PINFOLD_KEEPER_PATHS_H
#define PINFOLD_KEEPER_PATHS_H

#include <sys/queue.h>

#include "keeper/file_facts.h"
#include "keeper/inodes.h"
#include "versions/tree.h"

struct pinfold_kept_path;

/* One call of the label's, and the paths that it may change. Starts out zeroed. */
struct pinfold_call_paths {
	struct pinfold_call_path {
		struct pinfold_kept_path *path;
		uint64_t linked; /* the content that was linked for this call, or 0 */
	} *items;
	size_t count;
};

struct pinfold_paths {
	TAILQ_HEAD(pinfold_open_paths, pinfold_kept_path) open; /* files that have a writer */
	struct pinfold_tree *tree;
	struct pinfold_inodes *inodes;
	struct pinfold_file_facts files; /* the caller sets it */
	void *by_path; /* for tsearch() */
	size_t count;
};

void pinfold_paths_init(struct pinfold_paths *paths, struct pinfold_tree *tree,
			struct pinfold_inodes *inodes);
void pinfold_paths_clear(struct pinfold_paths *paths);

bool pinfold_paths_has(const struct pinfold_paths *paths, const char *path);

struct pinfold_intent {
	enum pinfold_need need;
	bool writes; /* to the file in place */
	bool by_supervisor; /* which may be refusing what is there, so no middle version is kept */
};

/* Keeps what @path holds @now, queues its note, and adds it to @call. */
int pinfold_paths_prepare(struct pinfold_paths *paths, const char *path,
			  const struct pinfold_version *now, struct pinfold_intent intent,
			  struct pinfold_call_paths *call, struct pinfold_error *why);

/*
 * Queues notes of what @call has left, and empties it. If @all_gone, it looks at none of the paths.
 */
void pinfold_paths_settle(struct pinfold_paths *paths, struct pinfold_call_paths *call,
			  bool all_gone);

/* Notes that the label has made @inode at @path, which held nothing, and what is there now. */
void pinfold_paths_add_made(struct pinfold_paths *paths, const char *path, uint64_t inode);

/* Whether @count more paths can be kept. */
bool pinfold_paths_have_room(const struct pinfold_paths *paths, size_t count);

/* While a path is lent, pinfold_paths_prepare() passes over it. */
void pinfold_paths_set_lent(const struct pinfold_call_paths *call, bool lent);

/* Settles some of the open files if they have been closed. Returns whether any are left. */
bool pinfold_paths_poll(struct pinfold_paths *paths);

/* Settles all of the open files. The label must have ended. */
void pinfold_paths_finish(struct pinfold_paths *paths);

#endif
