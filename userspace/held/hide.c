// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/hide.h"

#include <fcntl.h>

#include "git/index_flags.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/path.h"

#define READABLE 0444

struct batch {
	bool hide;
	const json_t *restaged;
	struct pinfold_keeper *keeper;
	struct pinfold_repository repository;
	json_t *entries;
	struct pinfold_strv names;
};

static void flush(struct batch *batch)
{
	char *index __free = NULL;

	if (batch->names.count) {
		index = pinfold_path_join(batch->repository.git_dir, "index");
		if (batch->keeper)
			pinfold_keeper_expect(batch->keeper, index);
		if (pinfold_index_flags_skip(&batch->repository, &batch->names, batch->hide))
			pinfold_warn("can't update %s, so `git commit -a` may take the wrong %s",
				     index, batch->names.items[0]);
	}
	pinfold_strv_clear(&batch->names);
	json_decref(pinfold_take(batch->entries));
	pinfold_repository_clear(&batch->repository);
}

static bool may_need_change(const struct batch *batch, const struct pinfold_held_record *record)
{
	if (record->kind != PINFOLD_HELD_FILE || record->plain)
		return false;
	if (!batch->hide)
		return record->hidden;
	return !batch->restaged || record->resumed ||
	       json_object_get(batch->restaged, record->path);
}

/* Git heeds no flag on a path with a conflict, but it can't add a file that it can't read. */
static bool set_readable(struct batch *batch, const struct pinfold_held_record *record,
			 bool readable)
{
	struct pinfold_tree tree;
	char *link __free = NULL;
	int handle __close = -1;
	struct stat file;

	pinfold_tree_init(&tree);
	handle = pinfold_held_file_open(&tree, record->path);
	pinfold_tree_release(&tree);
	if (handle < 0 || fstat(handle, &file) || !S_ISREG(file.st_mode) ||
	    !!(file.st_mode & READABLE) == readable)
		return false;
	if (batch->keeper)
		pinfold_keeper_expect(batch->keeper, record->path);
	link = pinfold_format("/proc/self/fd/%d", handle);
	return !chmod(link, readable ? file.st_mode | (record->earlier.mode & READABLE) | 0400 :
				       file.st_mode & ~READABLE);
}

static void add(struct batch *batch, struct pinfold_held_record *record, int root)
{
	struct pinfold_repository around __repository = {};
	struct pinfold_strv ids __strv = {};
	const json_t *entry;
	const char *name;

	pinfold_repository_find(&around, root, record->project);
	if (!around.top)
		return;
	if (!batch->repository.top || strcmp(batch->repository.top, around.top)) {
		flush(batch);
		batch->repository = around;
		around = (struct pinfold_repository){};
		batch->entries = pinfold_index_flags_list(&batch->repository);
	}
	name = pinfold_path_within(record->path, batch->repository.top) + 1;
	entry = json_object_get(batch->entries, name);
	if (!batch->hide && set_readable(batch, record, true))
		record->hidden = false;
	if (json_is_true(json_object_get(entry, "unmerged"))) {
		if (batch->hide && set_readable(batch, record, false))
			record->hidden = record->conflicted = true;
		return;
	}
	pinfold_held_file_ids(&record->earlier, &ids);
	if (!entry || json_is_true(json_object_get(entry, "skipped")) == batch->hide ||
	    (batch->hide && pinfold_strv_contains(&ids, pinfold_json_string(entry, "id"))))
		return;
	pinfold_strv_add(&batch->names, name);
	record->hidden = batch->hide;
}

static void change(struct batch batch, struct pinfold_held_record *records, size_t count)
{
	int root __close = open("/", O_PATH | O_CLOEXEC);

	for (size_t i = 0; i < count; i++)
		if (may_need_change(&batch, &records[i]))
			add(&batch, &records[i], root);
	flush(&batch);
}

void pinfold_held_hide(struct pinfold_held_record *records, size_t count, const json_t *restaged,
		       struct pinfold_keeper *keeper)
{
	change((struct batch){ true, restaged, .keeper = keeper }, records, count);
}

void pinfold_held_unhide(struct pinfold_held_record *records, size_t count,
			 struct pinfold_keeper *keeper)
{
	change((struct batch){ .keeper = keeper }, records, count);
}
