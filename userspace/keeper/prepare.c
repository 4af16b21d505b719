// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/prepare.h"

#include "keeper/hard_links.h"
#include "keeper/move.h"

static int stale(struct pinfold_error *why)
{
	return pinfold_error_code(why, ESTALE,
				  "it can't be kept for undo: outside, its path leads elsewhere");
}

static int unreadable(struct pinfold_error *why)
{
	return pinfold_error_errno(why, "it can't be kept for undo");
}

static bool keeps(const struct pinfold_keeper_state *state, const struct pinfold_kept_call *call,
		  const char *path)
{
	return pinfold_scope_keeps(&state->scope, path,
				   call->record.flags & PINFOLD_RECORD_DIRECTORY);
}

static int prepare_in_place(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			    struct pinfold_error *why)
{
	bool writes = call->record.detail & PINFOLD_CHANGE_CONTENT;
	const struct pinfold_intent intent = { writes ? PINFOLD_NEED_COPY : PINFOLD_NEED_NOTHING,
					       .writes = writes };
	bool is_kept = keeps(state, call, call->target) &&
		       !(call->record.detail & PINFOLD_CHANGE_UNLINKED);
	struct pinfold_version now __version = {};
	bool found;

	if (*call->target == '/' && pinfold_tree_look(&state->tree, call->target, &now) && is_kept)
		return unreadable(why);
	found = now.status.inode == call->record.inode;
	if (is_kept && !found)
		return stale(why);
	if (is_kept &&
	    pinfold_paths_prepare(&state->paths, call->target, &now, intent, &call->paths, why))
		return -1;
	if (found && (!S_ISREG(now.status.mode) || now.status.links == 1))
		return 0;
	return pinfold_hard_links_prepare(state, call, found ? &now.status : NULL, intent, why);
}

/* Reads what the call's target holds, and makes sure that it is what the kernel saw. */
static int look_at_target(struct pinfold_keeper_state *state, const struct pinfold_kept_call *call,
			  struct pinfold_version *now, struct pinfold_error *why)
{
	if (pinfold_tree_look(&state->tree, call->target, now))
		return unreadable(why);
	if (state->tree.folder < 0 || state->tree.status.st_ino != call->record.parent_inode ||
	    now->status.inode != call->record.inode)
		return stale(why);
	return 0;
}

static int look_at_source(struct pinfold_keeper_state *state, const struct pinfold_kept_call *call,
			  struct pinfold_version *now, struct pinfold_error *why)
{
	if (pinfold_tree_look(&state->tree, call->source, now))
		return unreadable(why);
	return now->status.mode && (uint32_t)now->status.inode == call->record.peer ? 0 :
										      stale(why);
}

/* A later write through the new name must find the old one, wherever the new one is. */
static int prepare_link_source(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			       struct pinfold_error *why)
{
	struct pinfold_version now __version = {};

	if (call->record.detail & PINFOLD_CHANGE_UNLINKED || !keeps(state, call, call->source))
		return 0;
	if (look_at_source(state, call, &now, why))
		return -1;
	if (S_ISREG(now.status.mode))
		pinfold_inodes_add_link(&state->inodes, &now.status, call->source);
	return pinfold_paths_prepare(&state->paths, call->source, &now, (struct pinfold_intent){},
				     &call->paths, why);
}

int pinfold_call_prepare(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			 struct pinfold_error *why)
{
	const struct pinfold_record *record = &call->record;
	struct pinfold_version target __version = {}, source __version = {};
	/* A link would change the file's ctime, and the guard would take it for another file. */
	const struct pinfold_intent intent = { .need = record->detail & PINFOLD_CHANGE_GUARDED ?
							       PINFOLD_NEED_COPY :
							       PINFOLD_NEED_LINK };

	if (record->op == PINFOLD_OP_WRITE || record->op == PINFOLD_OP_SETATTR)
		return prepare_in_place(state, call, why);
	if (record->op == PINFOLD_OP_RENAME) {
		if (*call->source != '/' || *call->target != '/')
			return stale(why);
		if (look_at_source(state, call, &source, why) ||
		    look_at_target(state, call, &target, why))
			return -1;
		return pinfold_move_prepare(state, call, &source, &target, why);
	}
	if (record->op == PINFOLD_OP_LINK && prepare_link_source(state, call, why))
		return -1;
	if (!keeps(state, call, call->target))
		return 0;
	return look_at_target(state, call, &target, why) ?:
		       pinfold_paths_prepare(&state->paths, call->target, &target, intent,
					     &call->paths, why);
}
