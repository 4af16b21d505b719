// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/replaced.h"

#include "versions/contents.h"

/*
 * Steps *@at to the next note whose number stands for the very inode of @change, and has no copy.
 * That inode is the only source of the note's bytes.
 */
static uint64_t next_number(const struct pinfold_account *account,
			    const struct pinfold_change *change, size_t *at)
{
	const struct pinfold_status *now = &change->now.status, *origin = &change->origin;

	while (*at < account->file_count && account->files[*at]->status.inode == origin->inode) {
		const struct pinfold_note *note = account->files[(*at)++];
		struct pinfold_status stored;

		if (!pinfold_status_same_inode(&note->status, origin))
			continue;
		stored = pinfold_content_look(account->run, note->status.content);
		if (stored.mode ? pinfold_status_same_inode(&stored, now) :
				  pinfold_change_holds(change, &note->status))
			return note->status.content;
	}
	return 0;
}

/* Whether one of the names of @change's inode has a task for which @test holds. */
static bool any_name(const struct pinfold_job *job, const struct pinfold_change *change,
		     bool (*test)(const struct pinfold_task *task))
{
	const struct pinfold_account *account = job->account;
	uint64_t origin = change->origin.inode;

	for (size_t i = pinfold_account_first_present(account, origin);
	     i < account->present_count && account->present[i]->origin.inode == origin; i++)
		if (pinfold_status_same_inode(&account->present[i]->now.status,
					      &change->now.status) &&
		    test(pinfold_job_task(job, account->present[i])))
			return true;
	return false;
}

static bool is_rewritten(const struct pinfold_task *task)
{
	return task->active && task->method == PINFOLD_METHOD_REWRITE;
}

static bool survives(const struct pinfold_task *task)
{
	return !task->active || task->moves_away || task->method == PINFOLD_METHOD_CHMOD;
}

static int keep_as(struct pinfold_job *job, const struct pinfold_change *change, uint64_t number,
		   bool may_link)
{
	struct pinfold_account *account = job->account;
	struct pinfold_status stored = pinfold_content_look(account->run, number);
	const struct pinfold_status *now = &change->now.status;
	int folder, fd __close = -1;
	const char *name;

	if (stored.mode && (may_link || !pinfold_status_same_inode(&stored, now)))
		return 0;
	folder = pinfold_tree_enter(&account->tree, change->path, PINFOLD_TREE_SEARCH, &name);
	if (!may_link || pinfold_content_link(account->run, number, folder, name)) {
		fd = pinfold_version_open(folder, name, now->inode);
		if (fd < 0 || pinfold_content_copy(account->run, number, fd, UINT64_MAX))
			return -1;
	}
	job->bytes += stored.mode ? 0 : now->size;
	return 0;
}

static int keep_bytes(struct pinfold_job *job, const struct pinfold_change *change)
{
	size_t at = pinfold_account_first_file(job->account, change->origin.inode);
	bool may_link = !any_name(job, change, is_rewritten);
	uint64_t number;

	if (may_link && any_name(job, change, survives))
		return 0;
	while ((number = next_number(job->account, change, &at)))
		if (keep_as(job, change, number, may_link))
			return -1;
	number = change->now.status.content;
	return number ? keep_as(job, change, number, may_link) : 0;
}

static void note_task(struct pinfold_job *job, struct pinfold_change *change)
{
	struct pinfold_account *account = job->account;
	size_t at = pinfold_account_first_file(account, change->origin.inode);
	struct pinfold_version noted;

	/* Any other file is a copy that undo made, and the store still has its bytes. */
	if (S_ISREG(change->now.status.mode))
		change->now.status.content = next_number(account, change, &at) ?:
						     change->undone	       ? 0 :
								      ++account->last_content;
	/* If this is interrupted, the file must still be found as its origin's stand-in. */
	noted = change->now;
	noted.status.inode = change->origin.inode;
	noted.status.born = change->origin.born;
	noted.status.digest = change->origin.digest;
	pinfold_journal_add(&account->journal, PINFOLD_NOTE_REPLACED,
			    change->undone ? 0 : PINFOLD_NOTE_FIRST, change->path, &noted);
	pinfold_journal_add(&account->journal, PINFOLD_NOTE_RESTORING, 0, change->path,
			    &change->kept);
}

/* The notes go first. Until a file is kept, its number stands for the inode that is still there. */
int pinfold_replaced_keep(struct pinfold_job *job, struct pinfold_error *err)
{
	struct pinfold_account *account = job->account;
	uint64_t bytes = job->bytes;

	for (size_t i = 0; i < account->count; i++)
		if (job->tasks[i].active)
			note_task(job, &account->changes[i]);
	if (pinfold_journal_write(&account->journal))
		return pinfold_error_errno(err, "can't add to its journal");
	for (size_t i = 0; i < account->count; i++) {
		const struct pinfold_change *change = &account->changes[i];

		if (!job->tasks[i].active)
			continue;
		if (S_ISREG(change->now.status.mode) && keep_bytes(job, change))
			return pinfold_error_errno(err, "can't keep %s before it is replaced",
						   change->path);
		job->progress(job->data);
	}
	if (bytes == job->bytes ? fdatasync(account->journal.fd) : syncfs(account->run))
		return pinfold_error_errno(err, "can't write the store to its disk");
	return 0;
}
