// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/hold.h"

#include "held/hide.h"
#include "held/recover.h"
#include "kernel/questions.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/path.h"

struct pinfold_hold *pinfold_hold_find(const struct pinfold_holds *holds, const char *path)
{
	struct pinfold_hold *hold;

	TAILQ_FOREACH(hold, &holds->all, link)
		if (!strcmp(hold->record.path, path))
			return hold;
	return NULL;
}

bool pinfold_hold_is_in_force(const struct pinfold_holds *holds, int handle)
{
	const struct pinfold_holder *holder = &holds->config.holder;
	struct pinfold_error ignored;
	uint64_t id;

	/* If the module can't say, the file must not pass for the developer's. */
	return handle >= 0 && (pinfold_kernel_inspect(holder->kernel, handle, &id, &ignored) ||
			       id == holder->label_id);
}

static void set_text(char **field, const char *text)
{
	free(*field);
	*field = text ? pinfold_strdup(text) : NULL;
}

void pinfold_hold_touch(struct pinfold_holds *holds, struct pinfold_hold *hold, const char *writer)
{
	if (writer) {
		set_text(&hold->record.writer, writer);
		set_text(&hold->record.label, holds->config.label_name);
	}
	hold->due = pinfold_clock_ms() + PINFOLD_HOLD_QUIET_MS;
	holds->any_due = true;
}

struct pinfold_hold *pinfold_hold_add(struct pinfold_holds *holds,
				      struct pinfold_held_record *record, struct pinfold_error *why)
{
	struct pinfold_version project __version = {};
	struct pinfold_call_paths loan = {};
	struct pinfold_hold *hold;

	if (holds->count == PINFOLD_OBJECTS_MAX) {
		pinfold_error_set(why, "a run can hold %d files; let the user review some",
				  PINFOLD_OBJECTS_MAX);
		return NULL;
	}
	if (pinfold_held_store_join(&holds->store, why))
		return NULL;
	record->state = PINFOLD_HELD_LIVE;
	record->run = holds->store.run;
	set_text(&record->holder, holds->config.label_name);
	set_text(&record->workspace,
		 pinfold_facts_get(holds->config.rules.facts, PINFOLD_FACT_WORKSPACE));
	if ((!record->plain &&
	     pinfold_keeper_lend(holds->config.keeper, record->path, &loan, why)) ||
	    pinfold_held_record_write(&holds->store, record, why)) {
		pinfold_keeper_take_back(holds->config.keeper, &loan);
		return NULL;
	}
	pinfold_tree_look(&holds->tree, record->project, &project);
	pinfold_tree_leave(&holds->tree);

	hold = pinfold_alloc(1, sizeof(*hold));
	*hold = (struct pinfold_hold){
		.record = *record, .loan = loan, .project = project.status, .file = -1
	};
	*record = (struct pinfold_held_record){};
	TAILQ_INSERT_TAIL(&holds->all, hold, link);
	holds->count++;
	pinfold_hold_touch(holds, hold, NULL);
	return hold;
}

/* A record that waits there gives way, since the label is about to change the file again. */
static int claim(struct pinfold_holds *holds, struct pinfold_held_record *record,
		 struct pinfold_error *why)
{
	struct pinfold_held_record old __held_record = {};
	int handle __close = -1;

	if (pinfold_held_record_read(&holds->store, record, &old) && old.state == PINFOLD_HELD_LIVE)
		return pinfold_error_code(why, EBUSY, "the run %s holds it",
					  old.holder ?: "before");
	record->hidden = old.hidden;
	if (record->plain)
		return 0;
	handle = pinfold_held_file_open(&holds->tree, record->path);
	if (handle < 0 && errno != ENOENT)
		return pinfold_error_errno(why, "it can't be examined");
	if (pinfold_hold_is_in_force(holds, handle))
		return pinfold_error_set(why, "it was moved from outside while it was held");
	if (pinfold_held_file_read(&record->earlier, handle, why))
		return -1;
	pinfold_known_add(&holds->known, record->path, &record->earlier);
	return 0;
}

static struct pinfold_hold *claim_and_add(struct pinfold_holds *holds,
					  struct pinfold_held_record *record,
					  struct pinfold_error *why)
{
	struct pinfold_hold *hold;

	if (pinfold_held_store_lock(&holds->store, why))
		return NULL;
	hold = claim(holds, record, why) ? NULL : pinfold_hold_add(holds, record, why);
	pinfold_held_store_unlock(&holds->store);
	return hold;
}

struct pinfold_hold *pinfold_hold_open(struct pinfold_holds *holds, const char *path,
				       const struct pinfold_permit *permit,
				       struct pinfold_error *why)
{
	struct pinfold_held_record record __held_record = {
		.path = pinfold_strdup(path),
		.project = permit->project ? pinfold_strdup(permit->project) :
					     pinfold_path_parent(path),
		.label = pinfold_strdup(holds->config.label_name),
		.plain = !permit->rule && !permit->may_wait,
	};
	struct pinfold_hold *hold;

	set_text(&record.rule, permit->rule ? permit->rule->name : NULL);
	set_text(&record.reason, permit->rule ? permit->rule->reason : NULL);
	hold = claim_and_add(holds, &record, why);
	/* That run may have been killed since this one began. */
	if (!hold && why->code == EBUSY && pinfold_held_recover(&holds->store))
		hold = claim_and_add(holds, &record, why);
	if (hold) {
		hold->may_wait = permit->may_wait;
		hold->format = permit->guarded ? permit->rule->format : PINFOLD_GUARD_NONE;
	}
	return hold;
}

void pinfold_hold_free(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	pinfold_keeper_take_back(holds->config.keeper, &hold->loan);
	TAILQ_REMOVE(&holds->all, hold, link);
	holds->count--;
	pinfold_held_record_clear(&hold->record);
	pinfold_closep(&hold->file);
	free(hold);
}

void pinfold_hold_close(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	/* Or a power cut could bring back the label's content, and no record of it. */
	if (!hold->record.plain)
		pinfold_held_file_sync(&holds->tree, hold->record.path);
	if (hold->made)
		holds->guard.adopt(holds->guard.data, hold->record.path);
	pinfold_held_unhide(&hold->record, 1, holds->config.keeper);
	pinfold_held_record_remove(&holds->store, &hold->record);
	pinfold_hold_free(holds, hold);
}
