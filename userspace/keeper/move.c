// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/move.h"

#include "util/path.h"

/* A file up to this size is copied if it is renamed by itself, so that no later edit reaches it. */
#define SMALL_FILE (1 << 20)
/* Likewise one that leaves the kept paths. A larger one is linked. */
#define LARGE_FILE (256 << 20)

struct move {
	struct pinfold_keeper_state *state;
	struct pinfold_kept_call *call;
	struct pinfold_error *why;
};

static bool keeps(const struct move *move, const char *path, const struct pinfold_version *what)
{
	return pinfold_scope_keeps(&move->state->scope, path, S_ISDIR(what->status.mode));
}

static int prepare(const struct move *move, const char *path, const struct pinfold_version *now,
		   enum pinfold_need need)
{
	/* A link would change the file's ctime, and the guard would take it for another file. */
	if (need == PINFOLD_NEED_LINK && move->call->record.detail & PINFOLD_CHANGE_GUARDED)
		need = PINFOLD_NEED_COPY;
	return pinfold_paths_prepare(&move->state->paths, path, now,
				     (struct pinfold_intent){ .need = need }, &move->call->paths,
				     move->why);
}

static int look(const struct move *move, const char *path, struct pinfold_version *now)
{
	if (strlen(path) >= PINFOLD_PATH_MAX)
		return pinfold_error_set(move->why, "it holds a path too long to keep for undo");
	if (pinfold_tree_look(&move->state->tree, path, now))
		return pinfold_error_errno(move->why, "can't keep what it holds for undo");
	return 0;
}

static int prepare_entries(const struct move *move, const char *from, const char *to);

/* Prepares @from, which holds @what, to leave for @to. */
static int prepare_departure(const struct move *move, const char *from,
			     const struct pinfold_version *what, const char *to, bool by_itself)
{
	enum pinfold_need need = PINFOLD_NEED_NOTHING;

	if (!keeps(move, to, what))
		need = what->status.size <= LARGE_FILE ? PINFOLD_NEED_COPY : PINFOLD_NEED_LINK;
	else if (by_itself && what->status.size <= SMALL_FILE && what->status.links == 1)
		need = PINFOLD_NEED_COPY;
	if (keeps(move, from, what) && prepare(move, from, what, need))
		return -1;
	return S_ISDIR(what->status.mode) ? prepare_entries(move, from, to) : 0;
}

static int prepare_entries(const struct move *move, const char *from, const char *to)
{
	const struct pinfold_scope *scope = &move->state->scope;
	struct pinfold_strv entries __strv = {}, arrivals __strv = {};

	if (!pinfold_scope_keeps(scope, from, true) &&
	    pinfold_scope_state(scope, from, true) == pinfold_scope_state(scope, to, true))
		return 0;
	if (pinfold_tree_list(&move->state->tree, from, &entries))
		return pinfold_error_errno(move->why, "can't keep what it holds for undo");
	pinfold_strv_for_each(entry, &entries) {
		char *arrival __free = pinfold_path_move(entry, from, to);
		struct pinfold_version what __version = {};

		if (look(move, entry, &what) ||
		    prepare_departure(move, entry, &what, arrival, false))
			return -1;
		if (keeps(move, arrival, &what))
			pinfold_strv_take(&arrivals, pinfold_take(arrival));
	}
	/* Something is there only in an exchange, or if the rename is about to fail. */
	pinfold_strv_for_each(arrival, &arrivals) {
		struct pinfold_version now __version = {};

		if (look(move, arrival, &now) || prepare(move, arrival, &now, PINFOLD_NEED_NOTHING))
			return -1;
	}
	return 0;
}

int pinfold_move_prepare(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			 const struct pinfold_version *source, const struct pinfold_version *target,
			 struct pinfold_error *why)
{
	const struct move move = { state, call, why };

	if (prepare_departure(&move, call->source, source, call->target, true))
		return -1;
	if (call->record.detail & PINFOLD_CHANGE_EXCHANGE)
		return prepare_departure(&move, call->target, target, call->source, true);
	if (!keeps(&move, call->target, source))
		return 0;
	return prepare(&move, call->target, target, PINFOLD_NEED_LINK);
}
