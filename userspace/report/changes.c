// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/changes.h"

#include "audit/entry.h"
#include "report/folding.h"
#include "report/row.h"
#include "summary/review.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define PATH_BYTES_MAX (64 << 20)

static const char *const fate_names[PINFOLD_FATES] = { "", "new", "changed", "deleted", "undone" };

static bool is_private(const struct pinfold_changes *changes, const char *path)
{
	const struct pinfold_strv *facts = changes->logged->facts.values;

	return pinfold_path_among(path, &facts[PINFOLD_FACT_TMPDIR]) ||
	       pinfold_path_among(path, &facts[PINFOLD_FACT_CACHE]);
}

static void set_fate(struct pinfold_changes *changes, const char *path, enum pinfold_fate fate,
		     bool folder)
{
	char *with_slash __free = folder ? pinfold_format("%s/", path) : NULL;
	const char *name = with_slash ?: path;
	enum pinfold_fate before = pinfold_fates_get(&changes->fates, name);

	if (*path != '/' || is_private(changes, path))
		return;
	if (!before && changes->fates.bytes > PATH_BYTES_MAX) {
		changes->untracked++;
		return;
	}
	if (before == PINFOLD_FATE_NEW)
		fate = fate == PINFOLD_FATE_DELETED ? PINFOLD_FATE_NONE : PINFOLD_FATE_NEW;
	else if (before && fate != PINFOLD_FATE_DELETED)
		fate = PINFOLD_FATE_CHANGED;
	pinfold_fates_set(&changes->fates, name, fate);
}

void pinfold_changes_add(struct pinfold_changes *changes, const struct pinfold_entry *entry)
{
	bool folder = entry->flags & PINFOLD_RECORD_DIRECTORY || entry->op == PINFOLD_OP_MKDIR;

	if (entry->verdict == PINFOLD_VERDICT_DENY || !pinfold_op_is_change(entry->op))
		return;
	if (entry->op == PINFOLD_OP_RENAME) {
		set_fate(changes, entry->source, PINFOLD_FATE_DELETED, folder);
		set_fate(changes, entry->target, PINFOLD_FATE_CHANGED, folder);
	} else if (entry->op == PINFOLD_OP_DELETE) {
		set_fate(changes, entry->target, PINFOLD_FATE_DELETED, folder);
	} else if (entry->op == PINFOLD_OP_WRITE || entry->op == PINFOLD_OP_SETATTR) {
		set_fate(changes, entry->target, PINFOLD_FATE_CHANGED, folder);
	} else {
		set_fate(changes, entry->target, PINFOLD_FATE_NEW, folder);
	}
}

/*
 * The rules are today's, and lack what the run's flags opened. The journal has each kept path that
 * a call changed, and the rules cover the calls that failed or changed only a time.
 */
static void forget_kept(struct pinfold_changes *changes, const struct pinfold_journal *journal)
{
	const struct pinfold_note *note = NULL;
	const char *path = NULL;
	enum pinfold_fate fate;

	while ((note = pinfold_journal_next(journal, note))) {
		json_auto_t *logged = pinfold_text_json(note->path);
		char *folder __free = pinfold_format("%s/", json_string_value(logged));

		pinfold_fates_set(&changes->fates, json_string_value(logged), PINFOLD_FATE_NONE);
		pinfold_fates_set(&changes->fates, folder, PINFOLD_FATE_NONE);
	}
	while ((path = pinfold_fates_next(&changes->fates, path, &fate)))
		if (pinfold_review_is_kept(&changes->logged->book, path))
			pinfold_fates_set(&changes->fates, path, PINFOLD_FATE_NONE);
}

void pinfold_changes_take_account(struct pinfold_changes *changes,
				  const struct pinfold_account *account)
{
	forget_kept(changes, &account->journal);
	for (size_t i = 0; i < account->count; i++) {
		const struct pinfold_change *change = &account->changes[i];
		mode_t kept = change->kept.status.mode, now = change->now.status.mode;
		enum pinfold_fate fate = !change->differs ? PINFOLD_FATE_UNDONE :
					 !kept		  ? PINFOLD_FATE_NEW :
					 now		  ? PINFOLD_FATE_CHANGED :
							    PINFOLD_FATE_DELETED;
		char *name __free = NULL;

		if (!change->differs && !change->undone)
			continue;
		name = pinfold_format("%s%s", change->path, S_ISDIR(now ?: kept) ? "/" : "");
		pinfold_fates_set(&changes->fates, name, fate);
	}
}

void pinfold_changes_release(struct pinfold_changes *changes)
{
	pinfold_fates_clear(&changes->fates);
}

/* A group is [FILES, COUNT...]: its first paths with their fates, and a count for each fate. */
static void add_to_group(json_t *group, const char *shown, enum pinfold_fate fate)
{
	json_t *files = json_array_get(group, 0), *count = json_array_get(group, fate);

	if (json_object_size(files) <= PINFOLD_FOLDING_FILES_SHOWN)
		json_object_set_new_nocheck(files, shown, json_integer(fate));
	json_integer_set(count, json_integer_value(count) + 1);
}

static void add_group(json_t *rows, const char *folder, const json_t *group)
{
	json_t *files = json_array_get(group, 0), *fate;
	struct pinfold_buffer counts __buffer = {};
	const char *path;

	if (json_object_size(files) <= PINFOLD_FOLDING_FILES_SHOWN &&
	    !pinfold_folding_git(folder)) {
		json_object_foreach(files, path, fate)
			if (json_object_size(files) == 1 || strcmp(path, folder))
				pinfold_row_add(rows, fate_names[json_integer_value(fate)], path,
						"");
		return;
	}
	for (int i = PINFOLD_FATE_NEW; i < PINFOLD_FATES; i++) {
		size_t count = json_integer_value(json_array_get(group, i));

		if (count)
			pinfold_buffer_printf(&counts, "%s%zu %s", counts.length ? ", " : "", count,
					      fate_names[i]);
	}
	pinfold_row_add(rows, pinfold_folding_packages(folder) ? "packages" : "in", folder,
			pinfold_buffer_text(&counts));
}

static json_t *find_group(json_t *groups, const char *name, size_t length)
{
	if (!json_object_getn(groups, name, length))
		json_object_setn_new_nocheck(groups, name, length,
					     json_pack("[{} iiii]", 0, 0, 0, 0));
	return json_object_getn(groups, name, length);
}

json_t *pinfold_changes_list(const struct pinfold_changes *changes)
{
	json_t *rows = json_array(), *group;
	json_auto_t *groups = json_object();
	char *previous __free = NULL;
	const char *path = NULL;
	size_t length = 0;
	enum pinfold_fate fate;

	while ((path = pinfold_fates_next(&changes->fates, path, &fate))) {
		char *shown = pinfold_logged_rules_shorten(changes->logged, path);
		size_t folder = basename(shown) - shown;

		/* The files of one folder share a group, unless each is its own. */
		if (!previous || !length || length > folder ||
		    basename(previous) != previous + folder || memcmp(previous, shown, folder))
			length = pinfold_folding_group(shown);
		add_to_group(find_group(groups, shown, length), shown, fate);
		free(previous);
		previous = shown;
	}
	for (int outside = 0; outside <= 1; outside++)
		json_object_foreach(groups, path, group)
			if ((*path == '/' || *path == '~') == outside)
				add_group(rows, path, group);
	return rows;
}
