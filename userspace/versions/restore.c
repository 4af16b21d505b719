// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/restore.h"

#include "util/alloc.h"
#include "versions/contents.h"
#include "versions/digest.h"
#include "versions/put.h"
#include "versions/replaced.h"

static bool can_move(const struct pinfold_job *job, const struct pinfold_change *change)
{
	const struct pinfold_task *source = change->holder ? pinfold_job_task(job, change->holder) :
							     NULL;

	return source && !change->now.status.mode && source->active && !source->moves_away &&
	       !change->holder->kept.status.mode && change->holder->now.status.links == 1 &&
	       pinfold_status_same_inode(&change->kept.status, &change->holder->now.status);
}

static void choose_method(struct pinfold_job *job, struct pinfold_task *task)
{
	struct pinfold_change *change = task->change;
	const struct pinfold_status *kept = &change->kept.status, *now = &change->now.status;
	bool same_inode = S_ISREG(kept->mode) && pinfold_status_same_inode(kept, now);
	int fd __close = -1;

	if ((S_ISDIR(kept->mode) && S_ISDIR(now->mode)) || (same_inode && change->same_bytes)) {
		task->method = PINFOLD_METHOD_CHMOD;
	} else if (same_inode && now->links > 1) {
		task->method = PINFOLD_METHOD_REWRITE;
	} else if (can_move(job, change)) {
		task->method = PINFOLD_METHOD_MOVE;
		pinfold_job_task(job, change->holder)->moves_away = true;
	}

	/* A digest marks a text file that replaces other content. It gets the present time. */
	change->kept.status.digest = 0;
	if (S_ISREG(kept->mode) && S_ISREG(now->mode) && task->method != PINFOLD_METHOD_CHMOD) {
		fd = pinfold_account_open_kept(job->account, change);
		change->kept.status.digest = pinfold_digest_of_text(fd, kept->size);
	}
}

static void check(struct pinfold_task *task, int result, struct pinfold_strv *failures)
{
	if (!result)
		return;
	pinfold_strv_take(failures, pinfold_format("%s: %m", task->change->path));
	task->active = false;
}

/* Whether a rename can't put the kept version in place of what is there. */
static bool must_go(const struct pinfold_task *task)
{
	mode_t kept = task->change->kept.status.mode, now = task->change->now.status.mode;

	return task->active && now && !task->moves_away && (!kept || S_ISDIR(kept) != S_ISDIR(now));
}

/* The names of one inode come together. The first of them is put back, and the rest link to it. */
static int by_kept_inode(const void *a, const void *b)
{
	const struct pinfold_task *left = *(struct pinfold_task *const *)a;
	const struct pinfold_task *right = *(struct pinfold_task *const *)b;
	const struct pinfold_status *x = &left->change->kept.status,
				    *y = &right->change->kept.status;

	return pinfold_compare(x->inode, y->inode)		    ?:
		       pinfold_compare(right->method, left->method) ?:
		       pinfold_compare(y->links, x->links)	    ?:
								      pinfold_compare(left, right);
}

static bool are_twins(const struct pinfold_status *a, const struct pinfold_status *b)
{
	return S_ISREG(a->mode) && pinfold_status_same_inode(a, b) &&
	       (a->content == b->content ||
		(pinfold_status_same_stamp(a, b) && (a->links > 1 || b->links > 1)));
}

static void put_files(struct pinfold_job *job, struct pinfold_strv *failures)
{
	struct pinfold_task **files __free = pinfold_alloc(job->account->count + 1, sizeof(*files));
	const struct pinfold_change *twin = NULL;
	size_t count = 0;

	for (size_t i = 0; i < job->account->count; i++) {
		mode_t kept = job->tasks[i].change->kept.status.mode;

		if (job->tasks[i].active && kept && !S_ISDIR(kept))
			files[count++] = &job->tasks[i];
	}
	qsort(files, count, sizeof(*files), by_kept_inode);
	for (size_t i = 0; i < count; i++) {
		const struct pinfold_change *change = files[i]->change;

		if (twin && !are_twins(&twin->kept.status, &change->kept.status))
			twin = NULL;
		if (files[i]->method != PINFOLD_METHOD_MOVE)
			check(files[i], pinfold_put_file(job, files[i], twin), failures);
		if (!twin && files[i]->active)
			twin = change;
		job->progress(job->data);
	}
}

static void put_all(struct pinfold_job *job, struct pinfold_strv *failures)
{
	struct pinfold_task *first = job->tasks, *end = first + job->account->count, *task;

	for (task = first; task < end; task++) {
		const struct pinfold_change *change = task->change;

		if (must_go(task) && !S_ISDIR(change->now.status.mode))
			check(task, pinfold_put_nothing(job, task), failures);
		if (task->active && S_ISDIR(change->kept.status.mode) &&
		    !S_ISDIR(change->now.status.mode))
			check(task, pinfold_put_folder(job, task), failures);
		if (task->active &&
		    (!change->kept.status.mode || S_ISDIR(change->kept.status.mode)))
			job->progress(job->data);
	}
	for (task = first; task < end; task++)
		if (task->active && task->method == PINFOLD_METHOD_MOVE)
			check(task, pinfold_put_file(job, task, NULL), failures);
	for (task = end; task-- > first;)
		if (must_go(task) && S_ISDIR(task->change->now.status.mode))
			check(task, pinfold_put_nothing(job, task), failures);
	put_files(job, failures);
	for (task = end; task-- > first;)
		if (task->active && S_ISDIR(task->change->kept.status.mode))
			check(task, pinfold_put_mode(job, task), failures);
}

/* An earlier try may have finished a path without saying so. */
static void note_results(struct pinfold_job *job)
{
	struct pinfold_account *account = job->account;

	for (size_t i = 0; i < account->count; i++) {
		const struct pinfold_change *change = &account->changes[i];
		const char *name = strrchr(change->path, '/') + 1;
		struct pinfold_version now __version = {};
		int fd __close = -1;

		if (!(job->tasks[i].active ||
		      (change->interrupted && change->compared && !change->differs)) ||
		    pinfold_tree_look(&account->tree, change->path, &now))
			continue;
		if (S_ISREG(now.status.mode) && (now.status.mtime != change->kept.status.mtime ||
						 pinfold_digest_is_of_entries(name))) {
			fd = pinfold_tree_open(&account->tree, change->path, now.status.inode);
			now.status.digest = pinfold_digest_of_file(fd, now.status.size, name);
		}
		pinfold_journal_add(&account->journal, PINFOLD_NOTE_AFTER,
				    account->redo ? PINFOLD_NOTE_REDONE : 0, change->path, &now);
	}
	/* Without these notes, the next undo or redo takes this one for interrupted, and copes. */
	pinfold_journal_write(&account->journal);
}

int pinfold_restore(struct pinfold_account *account, const enum pinfold_step *steps,
		    const struct pinfold_restore_options *options, struct pinfold_strv *failures,
		    struct pinfold_error *err)
{
	struct pinfold_task *tasks __free = pinfold_alloc(account->count + 1, sizeof(*tasks));
	struct pinfold_job job = { .account = account,
				   .tasks = tasks,
				   .bytes = account->journal.bytes,
				   .progress = options->progress,
				   .data = options->data };
	int failed;

	for (size_t i = 0; i < account->count; i++)
		tasks[i] = (struct pinfold_task){ .change = &account->changes[i],
						  .active = steps[i] == PINFOLD_STEP_RESTORE };
	for (size_t i = 0; i < account->count; i++)
		if (tasks[i].active)
			choose_method(&job, &tasks[i]);
	failed = pinfold_replaced_keep(&job, err);
	if (!failed) {
		put_all(&job, failures);
		note_results(&job);
	}
	pinfold_tree_leave(&account->tree);
	pinfold_journal_set_bytes(&account->journal, job.bytes);
	return failed;
}
