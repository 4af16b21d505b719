// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/put.h"

#include <fcntl.h>
#include <sys/param.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/places.h"
#include "versions/contents.h"

/* A new file is made under this name, and then renamed. The next try removes one that is left. */
#define UNFINISHED PINFOLD_COPY_PREFIX "undo"

/* A name, with a descriptor of its folder that lasts while other folders are entered. */
struct place {
	struct pinfold_tree tree;
	int folder;
	const char *name;
};

static void leave(struct place *place)
{
	pinfold_tree_leave(&place->tree);
}

static int enter_apart(const struct pinfold_job *job, const char *path, struct place *place)
{
	place->tree = (struct pinfold_tree){ .root = job->account->tree.root,
					     .workspace = -1,
					     .folder = -1 };
	place->folder = pinfold_tree_enter(&place->tree, path, PINFOLD_TREE_CHANGE, &place->name);
	return place->folder;
}

static int enter(struct pinfold_job *job, const struct pinfold_task *task, const char **name)
{
	return pinfold_tree_enter(&job->account->tree, task->change->path, PINFOLD_TREE_CHANGE,
				  name);
}

int pinfold_put_nothing(struct pinfold_job *job, const struct pinfold_task *task)
{
	const char *name;
	int folder = enter(job, task, &name);

	return folder < 0 ? -1 :
			    unlinkat(folder, name,
				     S_ISDIR(task->change->now.status.mode) ? AT_REMOVEDIR : 0);
}

int pinfold_put_folder(struct pinfold_job *job, const struct pinfold_task *task)
{
	const char *name;
	int folder = enter(job, task, &name);

	return folder < 0 ? -1 : mkdirat(folder, name, 0700);
}

/* Only root can give a file away, so a failure to do so is no error. */
static int set_mode(int folder, const char *name, const struct pinfold_status *kept)
{
	struct stat now;

	if (fstatat(folder, name, &now, AT_SYMLINK_NOFOLLOW))
		return -1;
	if ((now.st_uid != kept->uid || now.st_gid != kept->gid) &&
	    !fchownat(folder, name, kept->uid, kept->gid, AT_SYMLINK_NOFOLLOW))
		now.st_mode = 0; /* it may have lost its set-id bits */
	else if (now.st_uid != kept->uid && kept->mode & (S_ISUID | S_ISGID))
		return fchmodat(folder, name, kept->mode & ACCESSPERMS, AT_SYMLINK_NOFOLLOW);
	if (now.st_mode == kept->mode || S_ISLNK(kept->mode))
		return 0;
	return fchmodat(folder, name, kept->mode & ALLPERMS, AT_SYMLINK_NOFOLLOW);
}

int pinfold_put_mode(struct pinfold_job *job, const struct pinfold_task *task)
{
	const char *name;
	int folder = pinfold_tree_enter(&job->account->tree, task->change->path,
					PINFOLD_TREE_SEARCH, &name);

	return folder < 0 ? -1 : set_mode(folder, name, &task->change->kept.status);
}

/*
 * A source file gets the present time, as it would from git checkout. With its old time, make
 * would take what was built from the label's version for up to date.
 */
static int set_time(int folder, const char *name, const struct pinfold_change *change)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT },
				     pinfold_timespec_of(change->kept.status.mtime) };

	if (change->kept.status.digest)
		times[1].tv_nsec = UTIME_NOW;
	return utimensat(folder, name, times, AT_SYMLINK_NOFOLLOW);
}

static int copy_bytes(struct pinfold_job *job, const struct pinfold_task *task)
{
	int from __close = pinfold_account_open_kept(job->account, task->change);
	const char *name;
	int folder = from < 0 ? -1 : enter(job, task, &name);
	int to __close = -1;

	if (folder < 0)
		return -1;
	to = openat(folder, UNFINISHED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return to < 0 ? -1 : pinfold_content_transfer(from, to, UINT64_MAX);
}

static int link_to(struct pinfold_job *job, const struct pinfold_task *task, const char *path)
{
	struct place source __cleanup(leave);
	const char *name;
	int folder = enter(job, task, &name);

	return enter_apart(job, path, &source) < 0 ?
		       -1 :
		       linkat(source.folder, source.name, folder, UNFINISHED, 0);
}

static int make_unfinished(struct pinfold_job *job, const struct pinfold_task *task, int folder)
{
	const struct pinfold_version *kept = &task->change->kept;

	if (S_ISLNK(kept->status.mode))
		return symlinkat(kept->text, folder, UNFINISHED);
	if (!S_ISREG(kept->status.mode))
		return mknodat(folder, UNFINISHED, kept->status.mode, 0);
	return copy_bytes(job, task);
}

static int rename_unfinished(struct pinfold_job *job, const struct pinfold_task *task, bool is_new)
{
	const char *name;
	int folder = enter(job, task, &name);

	if (folder < 0 || (is_new && (set_mode(folder, UNFINISHED, &task->change->kept.status) ||
				      set_time(folder, UNFINISHED, task->change))))
		return -1;
	return renameat(folder, UNFINISHED, folder, name);
}

static int put_new(struct pinfold_job *job, const struct pinfold_task *task, const char *twin)
{
	const char *name;
	int folder = enter(job, task, &name), failed, error;
	bool linked;

	if (folder < 0)
		return -1;
	unlinkat(folder, UNFINISHED, 0);
	linked = twin && !link_to(job, task, twin);
	failed = (!linked && make_unfinished(job, task, folder)) ||
		 rename_unfinished(job, task, !linked);
	error = errno;
	/* If the name was a link to the twin already, the rename did nothing. */
	if (failed || linked)
		unlinkat(enter(job, task, &name), UNFINISHED, 0);
	errno = error;
	return -failed;
}

static int rewrite(struct pinfold_job *job, const struct pinfold_task *task)
{
	const struct pinfold_change *change = task->change;
	int from __close = pinfold_account_open_kept(job->account, change);
	const char *name;
	int folder = from < 0 ? -1 : enter(job, task, &name);
	int to __close = -1;

	if (folder < 0 || fchmodat(folder, name, 0600, AT_SYMLINK_NOFOLLOW))
		return -1;
	to = openat(folder, name, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (to < 0 || pinfold_content_transfer(from, to, UINT64_MAX))
		return -1;
	return set_mode(folder, name, &change->kept.status) ?: set_time(folder, name, change);
}

static int move_holder(struct pinfold_job *job, const struct pinfold_task *task)
{
	struct place source __cleanup(leave);
	const char *name;
	int folder = enter(job, task, &name);

	if (enter_apart(job, task->change->holder->path, &source) < 0 || folder < 0 ||
	    renameat(source.folder, source.name, folder, name))
		return -1;
	return set_mode(folder, name, &task->change->kept.status);
}

/* The inode that the label removed comes back itself, with its other names and attributes. */
static int move_stored(struct pinfold_job *job, const struct pinfold_task *task)
{
	const struct pinfold_status *kept = &task->change->kept.status;
	struct pinfold_content_name stored = pinfold_content_name(kept->content);
	const struct pinfold_status *now = &task->change->stored;
	int run = job->account->run;
	const char *name;
	int folder = enter(job, task, &name);

	if (folder < 0 ||
	    ((now->mode != kept->mode || now->uid != kept->uid || now->gid != kept->gid) &&
	     set_mode(run, stored.text, kept)) ||
	    (now->links == 1 && (kept->digest || now->mtime != kept->mtime) &&
	     set_time(run, stored.text, task->change)) ||
	    renameat(run, stored.text, folder, name))
		return -1;
	job->bytes -= MIN(job->bytes, kept->size);
	return 0;
}

int pinfold_put_file(struct pinfold_job *job, const struct pinfold_task *task,
		     const struct pinfold_change *twin)
{
	struct pinfold_change *change = task->change;
	const struct pinfold_status *kept = &change->kept.status;

	if (task->method == PINFOLD_METHOD_CHMOD)
		return pinfold_put_mode(job, task);
	if (task->method == PINFOLD_METHOD_REWRITE)
		return rewrite(job, task);
	if (task->method == PINFOLD_METHOD_MOVE)
		return move_holder(job, task);
	if (twin || !S_ISREG(kept->mode))
		return put_new(job, task, twin ? twin->path : NULL);

	/* Its holder has just been kept, unless that stays where it is. */
	if (change->holder)
		change->stored = pinfold_content_look(job->account->run, kept->content);
	if (!change->stored.mode && change->holder && kept->links > 1)
		return put_new(job, task, change->holder->path);
	if (pinfold_status_same_inode(&change->stored, kept) && !move_stored(job, task))
		return 0;
	return put_new(job, task, NULL);
}
