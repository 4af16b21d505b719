// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/siblings.h"

#include <sys/param.h>

#include "util/alloc.h"
#include "util/path.h"

#define STREAK_MIN 32U
#define MISSES_MAX 16
#define SIBLING_SIZE_MAX (1 << 20) /* in case the store must copy it */

static int ascending(const void *a, const void *b)
{
	return pinfold_compare(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool has_inode(const struct pinfold_kept_call *call, uint64_t inode)
{
	return bsearch(&inode, call->siblings, call->sibling_count, sizeof(inode), ascending);
}

/* The kernel knows a sibling by its inode, so that must have no other name. */
static bool is_suitable(const struct pinfold_status *status)
{
	return (S_ISREG(status->mode) || S_ISLNK(status->mode)) && status->links == 1 &&
	       status->size <= SIBLING_SIZE_MAX;
}

static void add_siblings(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			 size_t count_max)
{
	const struct pinfold_intent intent = { .need = PINFOLD_NEED_LINK };
	char *folder __free = pinfold_path_parent(call->target);
	struct pinfold_strv entries __strv = {};
	struct pinfold_error ignored;

	pinfold_tree_list(&state->tree, folder, &entries);
	pinfold_strv_for_each(entry, &entries) {
		struct pinfold_version now __version = {};

		if (!strcmp(entry, call->target) ||
		    !pinfold_scope_keeps(&state->scope, entry, false) ||
		    pinfold_tree_look(&state->tree, entry, &now) || !is_suitable(&now.status))
			continue;
		if (pinfold_paths_prepare(&state->paths, entry, &now, intent, &call->paths,
					  &ignored))
			break;
		*pinfold_append(call->siblings, call->sibling_count) = now.status.inode;
		if (call->sibling_count == count_max)
			break;
	}
	if (call->siblings)
		qsort(call->siblings, call->sibling_count, sizeof(*call->siblings), ascending);
}

void pinfold_siblings_prepare(struct pinfold_keeper_state *state, struct pinfold_streak *streak,
			      struct pinfold_kept_call *call)
{
	const struct pinfold_record *record = &call->record;

	if (record->pid != streak->pid)
		*streak = (struct pinfold_streak){ .pid = record->pid };
	streak->length = record->op == PINFOLD_OP_DELETE ? streak->length + 1 : 0;
	if (streak->length >= STREAK_MIN << streak->misses && !record->detail &&
	    !(record->flags & PINFOLD_RECORD_DIRECTORY))
		add_siblings(state, call, MIN(4 * streak->length, PINFOLD_SIBLINGS_MAX));
}

/*
 * The last deletion may have passed the kernel's hook and still be under way. It holds the
 * folder's lock, so listing the folder waits for it.
 */
bool pinfold_siblings_conclude(struct pinfold_keeper_state *state, struct pinfold_streak *streak,
			       const struct pinfold_kept_call *call)
{
	char *folder __free = pinfold_path_parent(call->target);
	struct pinfold_strv entries __strv = {};
	bool listed = !pinfold_tree_list(&state->tree, folder, &entries);
	size_t unused = 0;

	for (size_t i = 0; i < MIN(entries.count, 2 * call->sibling_count); i++) {
		struct pinfold_version now __version = {};

		unused += !pinfold_tree_look(&state->tree, entries.items[i], &now) &&
			  has_inode(call, now.status.inode);
	}
	if (unused > STREAK_MIN && unused > call->sibling_count / 2) {
		streak->length = 0;
		streak->misses = MIN(streak->misses + 1, MISSES_MAX);
	} else {
		streak->length += call->sibling_count - unused;
		streak->length -= MIN(streak->length, 4 * unused);
	}
	return listed && !entries.count;
}
