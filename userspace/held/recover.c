// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/recover.h"

#include "held/hide.h"
#include "kernel/questions.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/lookup.h"
#include "versions/store.h"

#define SECONDS_PER_DAY (24 * 3600)

struct recovery {
	struct pinfold_held_store *store;
	struct pinfold_tree tree;
	struct pinfold_kernel *kernel; /* NULL if the module isn't loaded: nothing is held then */
	struct pinfold_held_records parked;
};

static bool has_project(struct recovery *recovery, const struct pinfold_held_record *record)
{
	return pinfold_path_is_folder(recovery->tree.root, record->project);
}

/*
 * After a power cut nothing tells the label's content from what the developer wrote since. So any
 * that differs from the earlier file waits for review.
 */
static int park(struct recovery *recovery, struct pinfold_held_record *record,
		struct pinfold_error *err)
{
	int handle __close = pinfold_held_file_open(&recovery->tree, record->path);
	struct pinfold_held_file now __held_file = {};
	uint64_t holder = 0;

	if (handle < 0 && errno != ENOENT)
		return pinfold_error_errno(err, "can't open it");
	if (handle >= 0 && recovery->kernel &&
	    pinfold_kernel_inspect(recovery->kernel, handle, &holder, err))
		return -1;
	if (record->plain)
		return holder ? pinfold_kernel_release(recovery->kernel, handle, err) : 0;
	if (!pinfold_held_file_read(&now, handle, err)) {
		if (!pinfold_held_file_equal(&now, &record->earlier)) {
			pinfold_held_file_clear(&record->held);
			record->held = pinfold_held_file_copy(&now);
			record->ready = true;
			if (pinfold_held_record_write(recovery->store, record, err))
				return -1;
		} else if (!holder) {
			return 0;
		}
	} else if (err->code != EFBIG) {
		return -1;
	}
	if (pinfold_held_file_put(&record->earlier, &recovery->tree, record->path, NULL, err))
		return -1;
	pinfold_held_file_sync(&recovery->tree, record->path);
	return 0;
}

/* A project may be missing only because its disk isn't mounted yet, so records wait for a while. */
static bool has_expired(const struct recovery *recovery, const struct pinfold_held_record *record)
{
	char *place __free = pinfold_held_record_place(recovery->store, record);
	struct stat status;

	return !stat(place, &status) &&
	       status.st_mtime < time(NULL) - PINFOLD_STORE_DAYS * SECONDS_PER_DAY;
}

static int tend(struct recovery *recovery, struct pinfold_held_record *record,
		struct pinfold_error *err)
{
	bool is_present = has_project(recovery, record);

	if (record->state != PINFOLD_HELD_LIVE) {
		if ((!is_present || record->kind == PINFOLD_HELD_COMMITTED ||
		     record->state == PINFOLD_HELD_UNDONE) &&
		    has_expired(recovery, record))
			pinfold_held_record_remove(recovery->store, record);
		return 0;
	}
	if (pinfold_held_store_is_alive(recovery->store, record->run) ||
	    (!is_present && !has_expired(recovery, record)))
		return 0;
	recovery->kernel = recovery->kernel ?: pinfold_kernel_open(err);
	if (is_present && park(recovery, record, err))
		return -1;
	if (is_present && record->ready && !record->plain)
		pinfold_held_records_take(&recovery->parked, record);
	else
		pinfold_held_record_remove(recovery->store, record);
	return 0;
}

static bool finish(struct recovery *recovery)
{
	struct pinfold_held_records *parked = &recovery->parked;
	struct pinfold_error err;
	bool done = true;

	pinfold_held_hide(parked->items, parked->count, NULL, NULL);
	for (size_t i = 0; i < parked->count; i++) {
		parked->items[i].state = PINFOLD_HELD_WAITING;
		done &= !pinfold_held_record_write(recovery->store, &parked->items[i], &err);
	}
	if (parked->count)
		pinfold_warn(
			"%s was cut off, so %zu protected file%s put back; see: pinfold review",
			parked->items[0].holder ?: "a run", parked->count,
			parked->count == 1 ? " was" : "s were");
	return done;
}

bool pinfold_held_recover(struct pinfold_held_store *store)
{
	struct pinfold_held_records records __held_records = {};
	struct recovery recovery = { .store = store };
	struct pinfold_error err;
	bool done = true;

	if (access(store->path, F_OK))
		return true;
	if (pinfold_held_store_lock(store, &err))
		return !pinfold_error_print(&err);
	pinfold_tree_init(&recovery.tree);
	pinfold_held_store_list(store, &records);
	for (size_t i = 0; i < records.count; i++) {
		if (!tend(&recovery, &records.items[i], &err))
			continue;
		pinfold_warn("%s may still hold what a label wrote: %s", records.items[i].path,
			     err.text);
		done = false;
	}
	done &= finish(&recovery);
	pinfold_held_store_unlock(store);
	pinfold_held_records_clear(&recovery.parked);
	pinfold_kernel_close(recovery.kernel);
	pinfold_tree_release(&recovery.tree);
	return done;
}

size_t pinfold_held_set_aside(struct pinfold_held_store *store, const char *label_name, bool undone)
{
	struct pinfold_held_records records __held_records = {};
	struct pinfold_error ignored;
	size_t count = 0;

	if (access(store->path, F_OK) || pinfold_held_store_lock(store, &ignored))
		return 0;
	pinfold_held_store_list(store, &records);
	for (size_t i = 0; i < records.count; i++) {
		struct pinfold_held_record *record = &records.items[i];

		/* One that an earlier run began stays, since undo returns to a time when it waited. */
		if (record->state != (undone ? PINFOLD_HELD_WAITING : PINFOLD_HELD_UNDONE) ||
		    record->resumed || strcmp(record->label ?: "", label_name))
			continue;
		record->state = undone ? PINFOLD_HELD_UNDONE : PINFOLD_HELD_WAITING;
		count += !pinfold_held_record_write(store, record, &ignored);
	}
	pinfold_held_store_unlock(store);
	return count;
}
