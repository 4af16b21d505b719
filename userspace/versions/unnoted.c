// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/unnoted.h"

#include <fcntl.h>
#include <uapi/pinfold.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/text.h"
#include "versions/journal.h"
#include "versions/tree.h"

/* A file's times come from a clock that lags by a tick, and a call may pass its hook early. */
#define EARLY_NS (PINFOLD_NS_PER_SECOND / 50)
#define LATE_NS ((PINFOLD_BURST_SECONDS + 1) * PINFOLD_NS_PER_SECOND)

struct recovery {
	struct pinfold_journal journal;
	struct pinfold_tree tree;
	json_t *noted; /* for each path in the journal: whether it was last seen to hold nothing */
	json_t *made; /* NULL if only times can tell */
};

static void release(struct recovery *recovery)
{
	pinfold_journal_close(&recovery->journal);
	pinfold_tree_release(&recovery->tree);
	json_decref(recovery->noted);
	json_decref(recovery->made);
}

/* Returns the first note of a burst that has no end, or NULL. */
static const struct pinfold_note *find_unended(const struct pinfold_journal *journal)
{
	const struct pinfold_note *note = NULL, *first = NULL;

	while ((note = pinfold_journal_next(journal, note)))
		if (note->kind == PINFOLD_NOTE_BURST_END)
			first = NULL;
		else if (note->kind == PINFOLD_NOTE_BURST && !first)
			first = note;
	return first;
}

static void list_noted(struct recovery *recovery)
{
	const struct pinfold_note *note = NULL;

	recovery->noted = pinfold_must(json_object());
	while ((note = pinfold_journal_next(&recovery->journal, note)))
		if (note->kind >= PINFOLD_NOTE_BEFORE && note->kind <= PINFOLD_NOTE_AFTER)
			json_object_set_new_nocheck(recovery->noted, note->path,
						    json_boolean(note->kind == PINFOLD_NOTE_AFTER &&
								 !note->status.mode));
}

static bool may_have_made(const struct recovery *recovery, const char *path)
{
	json_auto_t *logged = pinfold_text_json(path);

	return !recovery->made || json_object_get(recovery->made, json_string_value(logged));
}

static void search(struct recovery *recovery, const char *folder, uint64_t began)
{
	struct pinfold_strv entries __strv = {};

	pinfold_tree_list(&recovery->tree, folder, &entries);
	pinfold_strv_for_each(path, &entries) {
		const json_t *was_empty = json_object_get(recovery->noted, path);
		struct pinfold_version now __version = {};
		uint64_t born = pinfold_tree_look(&recovery->tree, path, &now) ? 0 :
										 now.status.born;

		if (born < began - EARLY_NS || born > began + LATE_NS ||
		    !may_have_made(recovery, path))
			continue;
		if (!json_is_false(was_empty)) {
			pinfold_journal_add_past(&recovery->journal, PINFOLD_NOTE_BEFORE,
						 was_empty ? 0 : PINFOLD_NOTE_FIRST, path, born);
			json_object_set_new_nocheck(recovery->noted, path, json_false());
		}
		if (S_ISDIR(now.status.mode))
			search(recovery, path, began);
	}
}

void pinfold_unnoted_recover(const char *folder, json_t *(*list_made)(const void *data),
			     const void *data)
{
	struct recovery recovery __cleanup(release) = { .journal = PINFOLD_JOURNAL_INIT };
	int run __close = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct pinfold_journal *journal = &recovery.journal;
	const struct pinfold_note *first;
	struct pinfold_error ignored;
	struct stat before;

	pinfold_tree_init(&recovery.tree);
	/* Nearly every run needs nothing, and the lock would turn a simultaneous undo away. */
	if (pinfold_journal_open(journal, run, PINFOLD_JOURNAL_READ, &ignored) ||
	    !find_unended(journal))
		return;
	pinfold_journal_close(journal);
	if (pinfold_journal_open(journal, run, PINFOLD_JOURNAL_APPEND, &ignored) ||
	    fstat(journal->fd, &before))
		return;
	first = find_unended(journal);
	if (!first)
		return;

	list_noted(&recovery);
	recovery.made = list_made(data);
	for (const struct pinfold_note *note = first; note;
	     note = pinfold_journal_next(journal, note))
		if (note->kind == PINFOLD_NOTE_BURST)
			search(&recovery, note->path, note->time);
	pinfold_journal_add(journal, PINFOLD_NOTE_BURST_END, 0, first->path, NULL);
	pinfold_journal_write(journal);
	/* That time tells when the run ended. */
	futimens(journal->fd, (struct timespec[]){ before.st_atim, before.st_mtim });
}
