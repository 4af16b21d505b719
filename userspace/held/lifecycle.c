// SPDX-License-Identifier: GPL-2.0-or-later
/* The holds of a run as a whole: at its start, as it goes on, and at its end. */
#include "held/holds.h"

#include "held/committed.h"
#include "held/hide.h"
#include "held/recover.h"
#include "held/settle.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/lookup.h"
#include "util/path.h"

#define HOOKS_KEY "core.hooksPath"

static const char *workspace_of(const struct pinfold_holds *holds)
{
	return pinfold_facts_get(holds->config.rules.facts, PINFOLD_FACT_WORKSPACE);
}

struct pinfold_holds *pinfold_holds_new(const struct pinfold_holds_config *config)
{
	struct pinfold_holds *holds = pinfold_alloc(1, sizeof(*holds));

	holds->config = *config;
	TAILQ_INIT(&holds->all);
	pinfold_held_store_init(&holds->store, config->versions);
	pinfold_tree_init(&holds->tree);
	pinfold_tree_follow(&holds->tree, workspace_of(holds));
	holds->repositories = (struct pinfold_held_repositories){ &holds->config.rules,
								  &holds->store,
								  .root = holds->tree.root };
	holds->known = (struct pinfold_known){ &holds->repositories, .tree = &holds->tree };
	holds->introduced = pinfold_must(json_object());
	holds->removed = pinfold_must(json_object());
	return holds;
}

static bool can_resume(struct pinfold_holds *holds, const struct pinfold_held_record *record,
		       struct pinfold_permit *permit)
{
	const struct pinfold_strv *facts = holds->config.rules.facts->values;
	struct pinfold_held_file now __held_file = {};

	if (record->kind != PINFOLD_HELD_FILE || record->state != PINFOLD_HELD_WAITING ||
	    !(pinfold_path_among(record->path, &facts[PINFOLD_FACT_WORKSPACE]) ||
	      pinfold_path_among(record->path, &facts[PINFOLD_FACT_GIT_DIRS])))
		return false;
	pinfold_permit_judge(permit, &holds->config.rules, record->path,
			     record->held.mode ?: record->earlier.mode, NULL);
	return permit->holdable && pinfold_path_is_folder(holds->tree.root, record->project) &&
	       !pinfold_held_file_load(&now, &holds->tree, record->path,
				       &(struct pinfold_error){}) &&
	       pinfold_held_file_equal(&now, &record->earlier);
}

/* The folder may be gone with what the file belonged to, such as a rebase that was aborted. */
static bool has_place(struct pinfold_holds *holds, const struct pinfold_held_record *record)
{
	char *folder __free = pinfold_path_parent(record->path);

	return pinfold_path_is_folder(holds->tree.root, folder);
}

static void resume(struct pinfold_holds *holds)
{
	struct pinfold_held_records records __held_records = {};
	struct pinfold_held_record *hidden __free = NULL;
	struct pinfold_error err;
	size_t count = 0;

	pinfold_held_store_list(&holds->store, &records);
	for (size_t i = 0; i < records.count; i++) {
		struct pinfold_held_record *record = &records.items[i];
		struct pinfold_permit permit __permit = {};
		struct pinfold_hold *hold;
		bool made;

		if (!can_resume(holds, record, &permit) ||
		    (permit.guarded && (!has_place(holds, record) ||
					holds->guard.open(holds->guard.data, record->path, &made,
							  &(bool){ false }, &err))))
			continue;
		record->resumed = true;
		hold = pinfold_hold_add(holds, record, &err);
		if (!hold)
			continue;
		record = &hold->record;
		hold->may_wait = true;
		hold->format = permit.guarded ? permit.rule->format : PINFOLD_GUARD_NONE;
		hold->due = 0;
		pinfold_known_add(&holds->known, record->path, &record->earlier);
		if (pinfold_held_file_put(&record->held, &holds->tree, record->path,
					  &holds->config.holder, &err)) {
			record->state = PINFOLD_HELD_WAITING;
			pinfold_held_record_write(&holds->store, record, &err);
			pinfold_hold_free(holds, hold);
			continue;
		}
		hold->file = pinfold_held_file_open(&holds->tree, record->path);
		*pinfold_append(hidden, count) = *record;
		record->hidden = false;
	}
	pinfold_held_unhide(hidden, count, holds->config.keeper);
}

void pinfold_holds_start(struct pinfold_holds *holds, const struct pinfold_held_guard *guard)
{
	struct pinfold_error ignored;

	holds->guard = *guard;
	pinfold_held_recover(&holds->store);
	pinfold_held_repositories_start(&holds->repositories);
	if (holds->config.rules.policy->mode == PINFOLD_MODE_MONITOR ||
	    access(holds->store.path, F_OK) || pinfold_held_store_lock(&holds->store, &ignored))
		return;
	resume(holds);
	pinfold_held_store_unlock(&holds->store);
}

bool pinfold_holds_settle(struct pinfold_holds *holds, bool at_once)
{
	uint64_t now = at_once ? UINT64_MAX : pinfold_clock_ms();
	struct pinfold_hold *hold, *next;

	if (!holds->any_due)
		return false;
	for (hold = TAILQ_FIRST(&holds->all); hold; hold = next) {
		next = TAILQ_NEXT(hold, link);
		if (hold->due && hold->due <= now &&
		    !pinfold_keeper_is_changing(holds->config.keeper, hold->record.path))
			pinfold_hold_settle(holds, hold, PINFOLD_SETTLE_CLOSED);
	}
	pinfold_held_repositories_rest(&holds->repositories);
	holds->any_due = false;
	TAILQ_FOREACH(hold, &holds->all, link)
		holds->any_due |= hold->due;
	return holds->any_due;
}

bool pinfold_holds_defer_hooks(struct pinfold_holds *holds, const struct pinfold_event *question,
			       const char *value)
{
	const struct pinfold_held_rules *rules = &holds->config.rules;
	struct pinfold_permit config __permit = {}, hooks __permit = {};
	struct pinfold_held_record record __held_record = {};
	struct pinfold_held_writer writer __writer = {};
	char *hook __free = NULL;

	pinfold_permit_judge(&config, rules, question->target, S_IFREG, NULL);
	if (!config.holdable || config.may_wait || strstr(value, "..") || strchr("~%:", *value))
		return false;
	hook = pinfold_format("%s/pre-commit", value);
	record.project = pinfold_take(config.project);
	record.path = pinfold_path_join(record.project, hook);
	pinfold_permit_judge(&hooks, rules, record.path, S_IFREG, NULL);
	if (!hooks.holdable || hooks.guarded)
		return false;

	pinfold_held_writer_identify(&writer, question->record.pid, question->exe);
	free(record.path);
	record = (struct pinfold_held_record){
		PINFOLD_HELD_SETTING,
		PINFOLD_HELD_WAITING,
		.path = pinfold_strdup(question->target),
		.detail = pinfold_strdup(HOOKS_KEY),
		.project = record.project,
		.workspace = pinfold_strdup(workspace_of(holds)),
		.label = pinfold_strdup(holds->config.label_name),
		.writer = pinfold_strdup(writer.title),
		.rule = pinfold_strdup(config.rule->name),
		.reason = pinfold_strdup("git runs the hooks in the folder that it names"),
		.ready = true,
		.held = { S_IFREG | 0644, 0, { pinfold_strdup(value), strlen(value) } },
	};
	if (pinfold_held_record_write(&holds->store, &record, &(struct pinfold_error){}))
		return false;
	pinfold_strv_add_unique(&holds->configs, record.path);
	return true;
}

int pinfold_holds_review(struct pinfold_holds *holds, const char *path, const char *digest,
			 bool accept, struct pinfold_error *err)
{
	struct pinfold_hold *hold = pinfold_hold_find(holds, path);
	struct pinfold_held_record *record = hold ? &hold->record : NULL;
	char *now __free = NULL;
	bool busy = hold && pinfold_keeper_is_changing(holds->config.keeper, path);

	if (hold && !busy && !pinfold_hold_settle(holds, hold, PINFOLD_SETTLE_CLOSED))
		hold = NULL;
	pinfold_held_repositories_rest(&holds->repositories);
	if (!hold)
		return pinfold_error_set(err, "it is no longer held");
	now = pinfold_held_file_digest(&record->held);
	if (busy || hold->due || strcmp(now, digest))
		return pinfold_error_set(
			err, "the run has changed it since, or is doing so; look again");
	if (!accept) {
		if (pinfold_hold_revert(holds, hold, err))
			return -1;
		pinfold_hold_close(holds, hold);
		return 0;
	}
	pinfold_known_add(&holds->known, path, &record->held);
	pinfold_foreign_trust_path(&holds->store, &record->held, path, record->project);
	return pinfold_hold_release(holds, hold, err);
}

/* One pass can add holds, for files that were moved from outside. Those come later in the list. */
static void settle_all(struct pinfold_holds *holds, bool label_ended)
{
	struct pinfold_hold *hold, *next;

	for (hold = TAILQ_FIRST(&holds->all); hold; hold = next) {
		next = TAILQ_NEXT(hold, link);
		if (label_ended ||
		    (hold->due && !hold->may_wait &&
		     !pinfold_keeper_is_changing(holds->config.keeper, hold->record.path)))
			pinfold_hold_settle(holds, hold, PINFOLD_SETTLE_ALL);
	}
	pinfold_held_repositories_rest(&holds->repositories);
}

void pinfold_holds_finish(struct pinfold_holds *holds)
{
	settle_all(holds, false);
}

static int by_path(const void *a, const void *b)
{
	struct pinfold_hold *const *left = a, *const *right = b;

	return strcmp((*left)->record.path, (*right)->record.path);
}

/* In the order of their paths, since a held link may be in the way of an earlier file's folder. */
static void park_all(struct pinfold_holds *holds, struct pinfold_held_records *parked)
{
	struct pinfold_hold **sorted __free = pinfold_alloc(holds->count + 1, sizeof(*sorted));
	struct pinfold_hold *hold;
	size_t count = 0;

	TAILQ_FOREACH(hold, &holds->all, link)
		sorted[count++] = hold;
	qsort(sorted, count, sizeof(*sorted), by_path);
	for (size_t i = 0; i < count; i++) {
		struct pinfold_error err = { .text = "it can't be examined" };

		hold = sorted[i];
		if (hold->due || pinfold_hold_revert(holds, hold, &err)) {
			pinfold_warn("%s stays held until `pinfold review` can put it back: %s",
				     hold->record.path, err.text);
			continue;
		}
		pinfold_held_file_sync(&holds->tree, hold->record.path);
		pinfold_held_records_take(parked, &hold->record);
		pinfold_hold_free(holds, hold);
	}
}

static void save(struct pinfold_holds *holds, struct pinfold_held_records *records)
{
	struct pinfold_error err;

	for (size_t i = 0; i < records->count; i++) {
		struct pinfold_held_record *record = &records->items[i];

		record->state = PINFOLD_HELD_WAITING;
		record->label = record->label ?: pinfold_strdup(holds->config.label_name);
		record->workspace = record->workspace ?: pinfold_strdup(workspace_of(holds));
		if (pinfold_held_record_write(&holds->store, record, &err))
			pinfold_warn("can't keep %s for review: %s", record->path, err.text);
	}
}

/* Lists what is still so: a review may have dealt with a setting, and git may have undone a removal. */
static void list_the_rest(struct pinfold_holds *holds, struct pinfold_held_findings *findings)
{
	const char *path;
	json_t *value;

	pinfold_strv_for_each(config, &holds->configs) {
		const struct pinfold_held_record key = { PINFOLD_HELD_SETTING, .path = config,
							 .detail = HOOKS_KEY };
		struct pinfold_held_record record;

		if (pinfold_held_record_read(&holds->store, &key, &record))
			pinfold_held_records_take(&findings->waiting, &record);
	}
	json_object_foreach(holds->removed, path, value)
		if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) &&
		    pinfold_path_is_folder(holds->tree.root, json_string_value(value)))
			pinfold_strv_add(&findings->removed, path);
}

void pinfold_holds_conclude(struct pinfold_holds *holds, const struct pinfold_staged *staged,
			    struct pinfold_held_findings *findings)
{
	json_auto_t *restaged = json_object();

	pinfold_keeper_update(holds->config.keeper, NULL, 0);
	settle_all(holds, true);
	pinfold_holds_settle(holds, true);
	park_all(holds, &findings->waiting);
	pinfold_committed_find(&holds->known, staged, findings, restaged);
	pinfold_held_hide(findings->waiting.items, findings->waiting.count, restaged,
			  holds->config.keeper);
	save(holds, &findings->waiting);
	save(holds, &findings->committed);
	list_the_rest(holds, findings);
}

void pinfold_holds_free(struct pinfold_holds *holds)
{
	struct pinfold_hold *hold;

	/* Their records stay, for the next command to recover. The keeper must not read them. */
	while ((hold = TAILQ_FIRST(&holds->all))) {
		free(pinfold_take(hold->loan.items));
		hold->loan.count = 0;
		pinfold_hold_free(holds, hold);
	}
	pinfold_known_clear(&holds->known);
	pinfold_held_repositories_clear(&holds->repositories);
	pinfold_strv_clear(&holds->configs);
	json_decref(holds->introduced);
	json_decref(holds->removed);
	pinfold_tree_release(&holds->tree);
	pinfold_held_store_release(&holds->store);
	free(holds);
}
