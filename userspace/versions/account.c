// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/account.h"

#include <fcntl.h>
#include <sys/param.h>

#include "util/alloc.h"
#include "versions/contents.h"
#include "versions/history.h"

struct reader {
	struct pinfold_account *account;
	const struct pinfold_account_options *options;
	const struct pinfold_note **notes; /* those about a path: by path, and then in order */
	size_t count;
	const struct pinfold_note *workspace; /* the last */
	uint64_t ended;
	uint64_t dropped; /* when middle versions were last dropped */
	bool workspace_touched;
};

static void release_reader(struct reader *reader)
{
	free(reader->notes);
}

static int by_path(const void *a, const void *b)
{
	const struct pinfold_note *const *left = a, *const *right = b;

	return strcmp((*left)->path, (*right)->path) ?: pinfold_compare(*left, *right);
}

static int by_inode(const void *a, const void *b)
{
	const struct pinfold_note *const *left = a, *const *right = b;

	return pinfold_compare((*left)->status.inode, (*right)->status.inode);
}

static int by_present_inode(const void *a, const void *b)
{
	const struct pinfold_change *const *left = a, *const *right = b;

	return pinfold_compare((*left)->origin.inode, (*right)->origin.inode);
}

size_t pinfold_account_first_file(const struct pinfold_account *account, uint64_t inode)
{
	size_t low = 0, high = account->file_count;

	while (low < high)
		if (account->files[(low + high) / 2]->status.inode < inode)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low;
}

size_t pinfold_account_first_present(const struct pinfold_account *account, uint64_t inode)
{
	size_t low = 0, high = account->present_count;

	while (low < high)
		if (account->present[(low + high) / 2]->origin.inode < inode)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low;
}

static void collect_notes(struct reader *reader)
{
	struct pinfold_account *account = reader->account;
	const struct pinfold_note *note = pinfold_journal_next(&account->journal, NULL);

	account->workspace = note->path;
	account->command = pinfold_note_text(note);
	account->launched = note->time;
	reader->workspace = note;
	reader->ended = reader->options->ended ?: UINT64_MAX;
	while ((note = pinfold_journal_next(&account->journal, note))) {
		if (note->kind == PINFOLD_NOTE_WORKSPACE) {
			reader->workspace = note;
			reader->ended = note->time;
		} else if (note->kind == PINFOLD_NOTE_DROPPED) {
			reader->dropped = note->time;
		} else if (note->kind < PINFOLD_NOTE_BURST) {
			*pinfold_append(reader->notes, reader->count) = note;
			reader->workspace_touched |= note->kind == PINFOLD_NOTE_AFTER &&
						     !note->status.mode &&
						     !strcmp(note->path, account->workspace);
		}
		if (note->status.content && note->kind != PINFOLD_NOTE_RESTORING)
			*pinfold_append(account->files, account->file_count) = note;
		account->last_content = MAX(account->last_content, note->status.content);
	}
	if (reader->count)
		qsort(reader->notes, reader->count, sizeof(*reader->notes), by_path);
	if (account->file_count)
		qsort(account->files, account->file_count, sizeof(*account->files), by_inode);
}

static int check_workspace(struct reader *reader, struct pinfold_error *err)
{
	const struct pinfold_status *then = &reader->workspace->status;
	struct pinfold_account *account = reader->account;
	struct pinfold_version now __version = {};

	/* The label removed it, and undo can make it again. */
	if (reader->workspace_touched)
		return 0;
	if (pinfold_tree_look(&account->tree, account->workspace, &now))
		return pinfold_error_errno(err, "can't reach its workspace, %s",
					   account->workspace);
	/* Some file systems give new inode numbers each time that they are mounted. */
	if (S_ISDIR(now.status.mode) && now.status.born == then->born)
		return 0;
	return pinfold_error_set(err,
				 "its workspace was moved or replaced; put it back at %s first",
				 account->workspace);
}

/* Undo may be unable to give a new file its old owner, so only the very file's counts. */
static bool has_new_owner(const struct pinfold_status *then, const struct pinfold_status *now)
{
	return pinfold_status_same_inode(then, now) &&
	       (then->uid != now->uid || then->gid != now->gid);
}

/* Whether the label left the path as it found it, so that a later change is no concern of its. */
static bool was_left_alone(const struct reader *reader, const struct pinfold_history *history)
{
	const struct pinfold_note *before = history->before, *after = history->after;

	if (history->left || history->unsettled || !after || after->flags & PINFOLD_NOTE_OPEN ||
	    before->status.mode != after->status.mode ||
	    has_new_owner(&before->status, &after->status))
		return false;
	if (!S_ISREG(after->status.mode))
		return !strcmp(pinfold_note_text(before), pinfold_note_text(after));
	/* A write may leave the size and mtime as they were, but it leaves a copy in the store. */
	return pinfold_status_same_inode(&before->status, &after->status) &&
	       pinfold_status_same_stamp(&before->status, &after->status) &&
	       (before->status.ctime == after->status.ctime ||
		!pinfold_content_look(reader->account->run, before->status.content).mode);
}

static void take_left(struct pinfold_change *change, const struct pinfold_note *left)
{
	pinfold_version_release(&change->now);
	change->now = pinfold_note_version(left);
	change->now.text = change->now.text ? pinfold_strdup(change->now.text) : NULL;
	change->left = left;
	change->foreign = false;
}

/* Every path that holds a file gets a change, since that file may be another path's kept one. */
static void add_change(struct reader *reader, const char *path,
		       const struct pinfold_history *history)
{
	const struct pinfold_note *kept = reader->options->redo ? history->left : history->before;
	struct pinfold_account *account = reader->account;
	struct pinfold_change *change;

	if (kept && !reader->options->redo && was_left_alone(reader, history))
		kept = NULL;
	if (!kept && !history->unsettled && !history->restoring && history->after &&
	    !S_ISREG(history->after->status.mode))
		return;

	change = pinfold_append(account->changes, account->count);
	change->path = path;
	change->written = history->written;
	change->undone = history->left;
	change->interrupted = history->restoring;
	if (kept)
		change->kept = pinfold_note_version(kept);
	change->compared = kept;
	change->differs = kept;
	/* A path that can't be examined was closed from outside, as by a container's chown. */
	change->foreign = pinfold_tree_look(&account->tree, path, &change->now) ||
			  !pinfold_history_explains(history, &change->now, account->tree.folder,
						    strrchr(path, '/') + 1, reader->ended);
	change->origin = change->now.status;
	change->inode = change->now.status.inode;
	if (!change->foreign &&
	    pinfold_history_was_rewritten(history, &change->now, account->tree.folder,
					  strrchr(path, '/') + 1))
		change->origin = history->after->status;
	if (reader->options->as_left && kept && history->left)
		take_left(change, history->left);
}

static void add_changes(struct reader *reader)
{
	struct pinfold_account *account = reader->account;

	for (size_t i = 0; i < reader->count;) {
		const char *path = reader->notes[i]->path;
		struct pinfold_history history = {};

		for (; i < reader->count && !strcmp(reader->notes[i]->path, path); i++)
			pinfold_history_add(&history, reader->notes[i], reader->options->since);
		add_change(reader, path, &history);
	}
	for (size_t i = 0; i < account->count; i++)
		if (S_ISREG(account->changes[i].origin.mode))
			*pinfold_append(account->present,
					account->present_count) = &account->changes[i];
	if (account->present_count)
		qsort(account->present, account->present_count, sizeof(*account->present),
		      by_present_inode);
}

/*
 * An edit from outside follows a moved file back to its old name. But a write by the label leaves
 * a copy in the store, and if that is missing, the bytes are lost.
 */
bool pinfold_change_holds(const struct pinfold_change *change, const struct pinfold_status *kept)
{
	return pinfold_status_same_inode(kept, &change->origin) &&
	       (!change->written || change->undone || change->interrupted ||
		pinfold_status_same_stamp(kept, &change->origin));
}

static struct pinfold_change *find_holder(const struct pinfold_account *account,
					  const struct pinfold_change *change,
					  const struct pinfold_status *kept)
{
	if (pinfold_change_holds(change, kept))
		return &account->changes[change - account->changes];
	for (size_t i = pinfold_account_first_present(account, kept->inode);
	     i < account->present_count && account->present[i]->origin.inode == kept->inode; i++)
		if (pinfold_change_holds(account->present[i], kept))
			return account->present[i];
	return NULL;
}

static bool has_same_bytes(struct pinfold_account *account, const struct pinfold_change *change)
{
	int kept __close = -1, now __close = -1;

	if (!S_ISREG(change->now.status.mode) || change->lost)
		return false;
	if (!change->left && (change->holder == change ||
			      pinfold_status_same_inode(&change->stored, &change->now.status)))
		return true;
	if (change->kept.status.size != change->now.status.size)
		return false;
	kept = pinfold_account_open_kept(account, change);
	now = pinfold_account_open_now(account, change);
	return pinfold_content_equal(kept, now);
}

/* It may then be a file that git rewrote with the same entries, in another size. */
static bool is_kept_by_undo(const struct pinfold_account *account,
			    const struct pinfold_status *kept)
{
	for (size_t i = pinfold_account_first_file(account, kept->inode);
	     i < account->file_count && account->files[i]->status.inode == kept->inode; i++)
		if (account->files[i]->kind == PINFOLD_NOTE_REPLACED &&
		    account->files[i]->status.content == kept->content &&
		    account->files[i]->status.size != kept->size)
			return true;
	return false;
}

static void compare(struct pinfold_account *account, struct pinfold_change *change)
{
	const struct pinfold_status *kept = &change->kept.status;

	if (S_ISREG(kept->mode) && !kept->content) {
		change->lost = true;
	} else if (S_ISREG(kept->mode)) {
		change->stored = pinfold_content_look(account->run, kept->content);
		if (!change->stored.mode)
			change->holder = find_holder(account, change, kept);
		/* After a power cut, a copy may be short. Undo syncs those that it makes. */
		change->lost = !change->stored.mode ?
				       !change->holder :
				       change->stored.size < kept->size &&
					       !is_kept_by_undo(account, kept) &&
					       !pinfold_status_same_inode(&change->stored, kept);
		change->same_bytes = has_same_bytes(account, change);
	}
	if (kept->mode == change->now.status.mode && !has_new_owner(kept, &change->now.status))
		change->differs = S_ISREG(kept->mode) ?
					  !change->same_bytes :
				  S_ISLNK(kept->mode) ?
					  strcmp(change->kept.text, change->now.text) :
					  false;
}

struct pinfold_account *pinfold_account_read(const char *folder,
					     const struct pinfold_account_options *options,
					     struct pinfold_error *err)
{
	struct pinfold_account *account __account = pinfold_alloc(1, sizeof(*account));
	struct reader reader __cleanup(release_reader) = { .account = account, .options = options };

	pinfold_tree_init(&account->tree);
	account->run = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (pinfold_journal_open(&account->journal, account->run,
				 options->lock ? PINFOLD_JOURNAL_APPEND : PINFOLD_JOURNAL_READ,
				 err))
		return NULL;
	collect_notes(&reader);
	account->redo = options->redo;
	account->since = options->since > account->launched ? options->since : 0;
	if (account->since && account->since < reader.dropped) {
		pinfold_error_set(err, "its versions from that time were dropped to make room; "
				       "those from its launch are still kept");
		return NULL;
	}
	if (check_workspace(&reader, err))
		return NULL;
	add_changes(&reader);
	for (size_t i = 0; i < account->count; i++)
		if (account->changes[i].compared)
			compare(account, &account->changes[i]);
	pinfold_tree_leave(&account->tree);
	return pinfold_take(account);
}

void pinfold_account_free(struct pinfold_account *account)
{
	for (size_t i = 0; i < account->count; i++)
		pinfold_version_release(&account->changes[i].now);
	free(account->changes);
	free(account->files);
	free(account->present);
	pinfold_tree_release(&account->tree);
	pinfold_journal_close(&account->journal);
	pinfold_closep(&account->run);
	free(account);
}

static int has_path(const void *path, const void *change)
{
	return strcmp(path, ((const struct pinfold_change *)change)->path);
}

struct pinfold_change *pinfold_account_find(const struct pinfold_account *account, const char *path)
{
	if (!account->count)
		return NULL;
	return bsearch(path, account->changes, account->count, sizeof(*account->changes), has_path);
}

static int open_noted(struct pinfold_account *account, const struct pinfold_change *change,
		      const struct pinfold_status *noted)
{
	int fd = pinfold_content_open(account->run, noted->content);
	const struct pinfold_change *holder;

	if (fd >= 0 || errno != ENOENT)
		return fd;
	holder = find_holder(account, change, noted);
	return holder ? pinfold_tree_open(&account->tree, holder->path, holder->inode) : -1;
}

int pinfold_account_open_now(struct pinfold_account *account, const struct pinfold_change *change)
{
	if (change->left)
		return open_noted(account, change, &change->left->status);
	return pinfold_tree_open(&account->tree, change->path, change->inode);
}

int pinfold_account_open_kept(struct pinfold_account *account, const struct pinfold_change *change)
{
	return open_noted(account, change, &change->kept.status);
}
