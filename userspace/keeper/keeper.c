// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/keeper.h"

#include "keeper/burst.h"
#include "keeper/prepare.h"
#include "keeper/siblings.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/path.h"
#include "versions/store.h"

#define SYNC_MS 1000
#define STALE_TRIES_MAX 16 /* in a row; after that, the path will never lead to the file */

TAILQ_HEAD(calls, pinfold_kept_call);

struct pinfold_keeper {
	struct pinfold_keeper_config config;
	struct pinfold_keeper_state state;
	struct calls waiting; /* for their turn */
	struct calls running;
	struct pinfold_call_paths own; /* the supervisor's changes */
	struct pinfold_streak streak;
	struct pinfold_burst burst;
	char *stale_target;
	unsigned int stale_tries;
	uint64_t unsynced_since; /* in milliseconds; 0 if all is on its way to the disk */
	bool finished;
};

static void read_rules(struct pinfold_keeper *keeper)
{
	keeper->state.scope = keeper->config.scope(keeper->config.data, &keeper->state.store.limit);
}

static void look_at_workspace(struct pinfold_keeper *keeper, struct pinfold_status *status)
{
	char *inside __free = pinfold_format("%s/", keeper->config.workspace);
	struct pinfold_version now __version = {};

	if (!pinfold_tree_look(&keeper->state.tree, inside, &now) && now.status.mode)
		*status = now.status;
	pinfold_tree_leave(&keeper->state.tree);
}

struct pinfold_keeper *pinfold_keeper_new(const struct pinfold_keeper_config *config)
{
	struct pinfold_keeper *keeper = pinfold_alloc(1, sizeof(*keeper));
	struct pinfold_keeper_state *state = &keeper->state;

	keeper->config = *config;
	TAILQ_INIT(&keeper->waiting);
	TAILQ_INIT(&keeper->running);
	state->launched = pinfold_clock_wall_ns();
	pinfold_tree_init(&state->tree);
	pinfold_tree_follow(&state->tree, config->workspace);
	state->inodes.store = &state->store;
	pinfold_paths_init(&state->paths, &state->tree, &state->inodes);
	state->paths.files = config->files;

	state->store.store = config->store;
	state->store.folder = pinfold_store_name_run(config->store, config->label_name);
	state->store.workspace = config->workspace;
	state->store.about.text = pinfold_strdup(config->command);
	look_at_workspace(keeper, &state->store.about.status);
	pinfold_run_store_start(&state->store);
	return keeper;
}

const char *pinfold_keeper_folder(const struct pinfold_keeper *keeper)
{
	return keeper->state.store.folder;
}

static void free_call(struct pinfold_kept_call *call)
{
	free(call->paths.items);
	free(call->siblings);
	free(call->exe);
	free(call->text);
	free(call->source);
	free(call->target);
	free(call);
}

static void settle(struct pinfold_keeper *keeper, struct pinfold_kept_call *call)
{
	struct pinfold_keeper_state *state = &keeper->state;
	bool all_gone = call->siblings && pinfold_siblings_conclude(state, &keeper->streak, call);

	/* The label may make a new folder in its place. */
	if (call->record.op == PINFOLD_OP_DELETE &&
	    !strcmp(call->target, keeper->config.workspace)) {
		pinfold_tree_leave(&state->tree);
		pinfold_tree_follow(&state->tree, NULL);
	}
	pinfold_paths_settle(&state->paths, &call->paths, all_gone);
	free_call(call);
}

static bool paths_overlap(const char *a, const char *b)
{
	return a && b && (pinfold_path_within(a, b) || pinfold_path_within(b, a));
}

/* A question has only the low bits of its source's inode number. */
static bool involves(const struct pinfold_kept_call *call, uint32_t inode)
{
	return inode && (inode == (uint32_t)call->record.inode || inode == call->record.peer);
}

static bool overlap(const struct pinfold_kept_call *call, const struct pinfold_kept_call *running)
{
	char *folder __free = running->siblings ? pinfold_path_parent(running->target) : NULL;
	const char *target = folder ?: running->target;

	return involves(running, call->record.inode) || involves(running, call->record.peer) ||
	       paths_overlap(call->target, target) || paths_overlap(call->source, target) ||
	       paths_overlap(call->target, running->source) ||
	       paths_overlap(call->source, running->source);
}

static bool must_wait(const struct pinfold_keeper *keeper, const struct pinfold_kept_call *call)
{
	const struct pinfold_kept_call *running;

	TAILQ_FOREACH(running, &keeper->running, link)
		if (overlap(call, running))
			return true;
	return false;
}

/*
 * Another call got in first, most likely. The kernel then asks about what is there now, if at all.
 */
static bool may_ask_again(struct pinfold_keeper *keeper, const struct pinfold_kept_call *call)
{
	if (!keeper->stale_target || strcmp(keeper->stale_target, call->target)) {
		free(keeper->stale_target);
		keeper->stale_target = pinfold_strdup(call->target);
		keeper->stale_tries = 0;
	}
	return keeper->stale_tries++ < STALE_TRIES_MAX;
}

static void offer_burst(struct pinfold_keeper *keeper, struct pinfold_kept_call *call)
{
	const struct pinfold_keeper_config *config = &keeper->config;
	char *folder __free = NULL;

	if (!pinfold_burst_count(&keeper->burst, call) || !config->admits_all)
		return;
	folder = pinfold_path_parent(call->target);
	call->bursts = config->admits_all(config->data, folder) &&
		       pinfold_burst_begin(&keeper->state, &keeper->burst, call, folder);
}

static int prepare(struct pinfold_keeper *keeper, struct pinfold_kept_call *call,
		   struct pinfold_error *why)
{
	struct pinfold_keeper_state *state = &keeper->state;

	read_rules(keeper);
	if (pinfold_run_store_write(&state->store, why) || pinfold_call_prepare(state, call, why))
		return -1;
	if (TAILQ_EMPTY(&keeper->running) && TAILQ_EMPTY(&keeper->waiting))
		pinfold_siblings_prepare(state, &keeper->streak, call);
	offer_burst(keeper, call);
	return pinfold_run_store_write(&state->store, why);
}

/* A refused call runs too: it is settled with the others, since the kernel won't list it. */
static void answer(struct pinfold_keeper *keeper, struct pinfold_kept_call *call)
{
	struct pinfold_answer reply = { .verdict = PINFOLD_VERDICT_ALLOW };
	const struct pinfold_keeper_config *config = &keeper->config;
	struct pinfold_error why = {}, remark = {};
	int admitted = config->admit ? config->admit(config->data, call, &remark) : 0;

	if (admitted < 0)
		why = remark;
	if (admitted >= 0 && !prepare(keeper, call, &why)) {
		reply.reason = admitted ? remark.text : NULL;
		reply.siblings = call->siblings;
		reply.sibling_count = call->sibling_count;
		reply.burst = call->bursts;
		keeper->stale_tries = 0;
	} else if (why.code == ESTALE && may_ask_again(keeper, call)) {
		reply.verdict = PINFOLD_VERDICT_WOULD_DENY;
	} else {
		reply = (struct pinfold_answer){ PINFOLD_VERDICT_DENY, .reason = why.text };
	}
	call->refused = reply.verdict != PINFOLD_VERDICT_ALLOW;
	pinfold_tree_leave(&keeper->state.tree);
	TAILQ_INSERT_TAIL(&keeper->running, call, link);
	keeper->config.answer(keeper->config.data, call->record.seq, &reply);
}

static void take_question(struct pinfold_keeper *keeper, const struct pinfold_event *question)
{
	struct pinfold_kept_call *call = pinfold_alloc(1, sizeof(*call));

	pinfold_tree_leave(&keeper->state.tree);
	call->record = question->record;
	call->target = pinfold_strdup(question->target);
	call->source = question->record.source_len ? pinfold_strdup(question->source) : NULL;
	if (call->record.detail & PINFOLD_CHANGE_HELD) {
		call->exe = pinfold_strdup(question->exe);
		call->text = pinfold_strdup(question->text);
	}
	if (must_wait(keeper, call))
		TAILQ_INSERT_TAIL(&keeper->waiting, call, link);
	else
		answer(keeper, call);
}

/* Notices come in runs. They share the look at their folder, and the next update writes them. */
void pinfold_keeper_ask(struct pinfold_keeper *keeper, const struct pinfold_event *question)
{
	if (question->record.detail & PINFOLD_CHANGE_MADE)
		pinfold_paths_add_made(&keeper->state.paths, question->target,
				       question->record.inode);
	else
		take_question(keeper, question);
}

static bool is_listed(uint64_t id, const uint64_t *ids, size_t count)
{
	while (count--)
		if (ids[count] == id)
			return true;
	return false;
}

/* If the notes can't be written now, they are with the next change, or that is refused. */
static void end_settling(struct pinfold_keeper *keeper)
{
	struct pinfold_error ignored;

	pinfold_tree_leave(&keeper->state.tree);
	if (keeper->state.store.journal.unwritten.length)
		pinfold_run_store_write(&keeper->state.store, &ignored);
}

static void settle_ended(struct pinfold_keeper *keeper, const uint64_t *unfinished, size_t count)
{
	struct pinfold_kept_call *call, *next;

	pinfold_tree_leave(&keeper->state.tree);
	pinfold_paths_settle(&keeper->state.paths, &keeper->own, false);
	for (call = TAILQ_FIRST(&keeper->running); call; call = next) {
		next = TAILQ_NEXT(call, link);
		if (is_listed(call->record.seq, unfinished, count))
			continue;
		TAILQ_REMOVE(&keeper->running, call, link);
		settle(keeper, call);
	}
}

void pinfold_keeper_update(struct pinfold_keeper *keeper, const uint64_t *unfinished, size_t count)
{
	struct pinfold_kept_call *call, *next;

	settle_ended(keeper, unfinished, count);
	if (!is_listed(PINFOLD_UNFINISHED_BURST, unfinished, count))
		pinfold_burst_end(&keeper->state, &keeper->burst);
	end_settling(keeper);
	for (call = TAILQ_FIRST(&keeper->waiting); call; call = next) {
		next = TAILQ_NEXT(call, link);
		if (must_wait(keeper, call))
			continue;
		TAILQ_REMOVE(&keeper->waiting, call, link);
		answer(keeper, call);
	}
}

enum pinfold_keeper_work pinfold_keeper_tick(struct pinfold_keeper *keeper)
{
	struct pinfold_run_store *store = &keeper->state.store;
	bool has_open = pinfold_paths_poll(&keeper->state.paths);
	uint64_t now = pinfold_clock_ms();

	end_settling(keeper);
	if (keeper->unsynced_since && now - keeper->unsynced_since >= SYNC_MS)
		pinfold_run_store_sync(store);
	keeper->unsynced_since = store->journal.size == store->synced_size ? 0 :
				 keeper->unsynced_since			   ?:
									     now;
	if (!TAILQ_EMPTY(&keeper->waiting))
		return PINFOLD_KEEPER_HOLDS_UP;
	return has_open || !TAILQ_EMPTY(&keeper->running) || keeper->own.count ||
			       keeper->burst.live || keeper->unsynced_since ?
		       PINFOLD_KEEPER_FOLLOWS :
		       PINFOLD_KEEPER_IDLE;
}

bool pinfold_keeper_refuse_bursts(struct pinfold_keeper *keeper)
{
	keeper->burst.refused = true;
	return keeper->burst.live;
}

void pinfold_keeper_expect(struct pinfold_keeper *keeper, const char *path)
{
	const struct pinfold_intent intent = { PINFOLD_NEED_COPY, .by_supervisor = true };
	struct pinfold_keeper_state *state = &keeper->state;
	struct pinfold_version now __version = {};
	struct pinfold_error ignored;

	/* Once the label has ended, the supervisor also clears up after earlier runs. */
	if (keeper->finished && !pinfold_paths_has(&state->paths, path))
		return;
	read_rules(keeper);
	if (pinfold_scope_keeps(&state->scope, path, false) &&
	    !pinfold_tree_look(&state->tree, path, &now))
		pinfold_paths_prepare(&state->paths, path, &now, intent, &keeper->own, &ignored);
	end_settling(keeper);
}

int pinfold_keeper_lend(struct pinfold_keeper *keeper, const char *path,
			struct pinfold_call_paths *loan, struct pinfold_error *why)
{
	const struct pinfold_intent intent = { PINFOLD_NEED_COPY, .by_supervisor = true };
	struct pinfold_keeper_state *state = &keeper->state;
	struct pinfold_version now __version = {};
	int failed = 0;

	read_rules(keeper);
	if (pinfold_scope_keeps(&state->scope, path, false) &&
	    !pinfold_tree_look(&state->tree, path, &now))
		failed = pinfold_run_store_write(&state->store, why) ?:
				 pinfold_paths_prepare(&state->paths, path, &now, intent, loan,
						       why);
	pinfold_paths_set_lent(loan, true);
	end_settling(keeper);
	return failed;
}

void pinfold_keeper_take_back(struct pinfold_keeper *keeper, struct pinfold_call_paths *loan)
{
	pinfold_paths_set_lent(loan, false);
	pinfold_paths_settle(&keeper->state.paths, loan, false);
	end_settling(keeper);
}

bool pinfold_keeper_is_changing(const struct pinfold_keeper *keeper, const char *path)
{
	const struct pinfold_kept_call *call;

	TAILQ_FOREACH(call, &keeper->running, link)
		if (!call->refused && (pinfold_path_within(path, call->target) ||
				       (call->source && pinfold_path_within(path, call->source))))
			return true;
	return false;
}

bool pinfold_keeper_finish(struct pinfold_keeper *keeper)
{
	struct pinfold_run_store *store = &keeper->state.store;
	struct pinfold_version workspace = { store->about.status, NULL };
	bool changed;

	settle_ended(keeper, NULL, 0);
	pinfold_paths_finish(&keeper->state.paths);
	changed = store->journal.fd >= 0 && store->journal.size > store->start_size;
	if (changed && !keeper->finished) {
		look_at_workspace(keeper, &workspace.status);
		pinfold_journal_add(&store->journal, PINFOLD_NOTE_WORKSPACE, 0, store->workspace,
				    &workspace);
	}
	end_settling(keeper);
	pinfold_run_store_sync(store);
	if (!keeper->finished)
		pinfold_store_expire(store->store);
	keeper->finished = true;
	return changed;
}

void pinfold_keeper_free(struct pinfold_keeper *keeper)
{
	struct pinfold_kept_call *call;

	TAILQ_CONCAT(&keeper->running, &keeper->waiting, link);
	while ((call = TAILQ_FIRST(&keeper->running))) {
		TAILQ_REMOVE(&keeper->running, call, link);
		free_call(call);
	}
	free(keeper->own.items);
	free(keeper->stale_target);
	pinfold_paths_clear(&keeper->state.paths);
	pinfold_inodes_clear(&keeper->state.inodes);
	pinfold_run_store_release(&keeper->state.store);
	pinfold_tree_release(&keeper->state.tree);
	free(keeper);
}
