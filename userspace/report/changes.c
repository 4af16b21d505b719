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

/* The record of a rename doesn't say whether it replaced a file, so its target is "changed". */
enum fate {
	FATE_NEW = 1,
	FATE_CHANGED,
	FATE_DELETED,
	FATE_UNDONE,
	FATES
};

static const char *const fate_names[FATES] = { "", "new", "changed", "deleted", "undone" };

static enum fate fate_of(const struct pinfold_changes *changes, const char *path)
{
	return pinfold_json_integer(changes->fates, path);
}

static bool is_private(const struct pinfold_changes *changes, const char *path)
{
	const struct pinfold_strv *facts = changes->logged->facts.values;

	return pinfold_path_among(path, &facts[PINFOLD_FACT_TMPDIR]) ||
	       pinfold_path_among(path, &facts[PINFOLD_FACT_CACHE]);
}

static void set_fate(struct pinfold_changes *changes, const char *path, enum fate fate, bool folder)
{
	char *name __free = pinfold_format("%s%s", path, folder ? "/" : "");
	enum fate before = fate_of(changes, name);

	if (*path != '/' || is_private(changes, path))
		return;
	if (before == FATE_NEW && fate == FATE_DELETED) {
		json_object_del(changes->fates, name);
		changes->bytes -= strlen(name);
		return;
	}
	if (!before && changes->bytes > PATH_BYTES_MAX) {
		changes->untracked++;
		return;
	}
	changes->bytes += before ? 0 : strlen(name);
	if (before && fate != FATE_DELETED)
		fate = before == FATE_NEW ? FATE_NEW : FATE_CHANGED;
	json_object_set_new(changes->fates, name, json_integer(fate));
}

void pinfold_changes_add(struct pinfold_changes *changes, const struct pinfold_entry *entry)
{
	bool folder = entry->flags & PINFOLD_RECORD_DIRECTORY || entry->op == PINFOLD_OP_MKDIR;

	if (!changes->fates)
		changes->fates = json_object();
	if (entry->verdict == PINFOLD_VERDICT_DENY || !pinfold_op_is_change(entry->op))
		return;
	if (entry->op == PINFOLD_OP_RENAME) {
		set_fate(changes, entry->source, FATE_DELETED, folder);
		set_fate(changes, entry->target, FATE_CHANGED, folder);
	} else if (entry->op == PINFOLD_OP_DELETE) {
		set_fate(changes, entry->target, FATE_DELETED, folder);
	} else if (entry->op == PINFOLD_OP_WRITE || entry->op == PINFOLD_OP_SETATTR) {
		set_fate(changes, entry->target, FATE_CHANGED, folder);
	} else {
		set_fate(changes, entry->target, FATE_NEW, folder);
	}
}

/*
 * The rules are today's, and lack what the run's flags opened. The journal has each kept path that
 * a call changed, and the rules cover the calls that failed or changed only a time.
 */
static void forget_kept(struct pinfold_changes *changes, const struct pinfold_journal *journal)
{
	const struct pinfold_note *note = NULL;
	const char *path;
	json_t *fate;
	void *next;

	while ((note = pinfold_journal_next(journal, note))) {
		json_auto_t *logged = pinfold_text_json(note->path);
		char *folder __free = pinfold_format("%s/", json_string_value(logged));

		json_object_del(changes->fates, json_string_value(logged));
		json_object_del(changes->fates, folder);
	}
	json_object_foreach_safe(changes->fates, next, path, fate)
		if (pinfold_review_is_kept(&changes->logged->book, path))
			json_object_del(changes->fates, path);
}

void pinfold_changes_take_account(struct pinfold_changes *changes,
				  const struct pinfold_account *account)
{
	forget_kept(changes, &account->journal);
	for (size_t i = 0; i < account->count; i++) {
		const struct pinfold_change *change = &account->changes[i];
		mode_t kept = change->kept.status.mode, now = change->now.status.mode;
		enum fate fate = !change->differs ? FATE_UNDONE :
				 !kept		  ? FATE_NEW :
				 now		  ? FATE_CHANGED :
						    FATE_DELETED;
		char *name __free = NULL;

		if (!change->differs && !change->undone)
			continue;
		name = pinfold_format("%s%s", change->path, S_ISDIR(now ?: kept) ? "/" : "");
		json_object_set_new_nocheck(changes->fates, name, json_integer(fate));
	}
}

void pinfold_changes_release(struct pinfold_changes *changes)
{
	json_decref(changes->fates);
}

static void add_group(json_t *rows, const char *folder, json_t *files)
{
	struct pinfold_buffer counts __buffer = {};
	size_t tally[FATES] = {};
	const char *path;
	json_t *fate;

	if (json_object_size(files) <= PINFOLD_FOLDING_FILES_SHOWN &&
	    !pinfold_folding_git(folder)) {
		json_object_foreach(files, path, fate)
			if (json_object_size(files) == 1 || strcmp(path, folder))
				pinfold_row_add(rows, fate_names[json_integer_value(fate)], path,
						"");
		return;
	}
	json_object_foreach(files, path, fate)
		tally[json_integer_value(fate)]++;
	for (int i = FATE_NEW; i < FATES; i++)
		if (tally[i])
			pinfold_buffer_printf(&counts, "%s%zu %s", counts.length ? ", " : "",
					      tally[i], fate_names[i]);
	pinfold_row_add(rows, pinfold_folding_packages(folder) ? "packages" : "in", folder,
			pinfold_buffer_text(&counts));
}

json_t *pinfold_changes_list(const struct pinfold_changes *changes)
{
	json_t *rows = json_array(), *fate, *files;
	json_auto_t *groups = json_object();
	const char *path;

	json_object_foreach(changes->fates, path, fate) {
		char *shown __free = pinfold_logged_rules_shorten(changes->logged, path);
		size_t length = pinfold_folding_group(shown);

		if (!json_object_getn(groups, shown, length))
			json_object_setn_new_nocheck(groups, shown, length, json_object());
		json_object_set_nocheck(json_object_getn(groups, shown, length), shown, fate);
	}
	for (int outside = 0; outside <= 1; outside++)
		json_object_foreach(groups, path, files)
			if ((*path == '/' || *path == '~') == outside)
				add_group(rows, path, files);
	return rows;
}
