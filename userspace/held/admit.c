// SPDX-License-Identifier: GPL-2.0-or-later
/* Judges a change to a protected name before it happens, and makes sure that its result is held. */
#include "held/settle.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/path.h"

#define RESTART_MS 2000
#define REWRITE_MS 10000

/* One of the two names in a call. */
struct end {
	const char *path;
	struct pinfold_permit permit;
	struct pinfold_hold *hold;
	bool harmless;
};

static void clear_end(struct end *end)
{
	pinfold_permit_clear(&end->permit);
}

/* With no text, the user is shown the rule's own reason. */
static int deny(struct pinfold_error *why)
{
	*why = (struct pinfold_error){};
	return -1;
}

static int ask_again(struct pinfold_error *why)
{
	return pinfold_error_code(why, ESTALE, "it changed while it was being held; try again");
}

/* The module can turn away only this machine's processes. */
static int check_file_system(struct pinfold_holds *holds, const char *path,
			     struct pinfold_error *why)
{
	static const char *const local[] = {
		"ext2",	    "ext3",  "ext4",  "xfs",  "btrfs", "f2fs",	  "zfs",
		"bcachefs", "tmpfs", "ramfs", "vfat", "exfat", "overlay",
	};
	const struct pinfold_file_facts *files = &holds->config.files;
	const char *name;
	int folder = pinfold_tree_enter(&holds->tree, path, PINFOLD_TREE_SEARCH, &name);
	const char *type = folder < 0 ? "" : files->file_system(files->data, folder);

	pinfold_tree_leave(&holds->tree);
	for (size_t i = 0; i < ARRAY_SIZE(local); i++)
		if (!strcmp(type, local[i]))
			return 0;
	return *type ? pinfold_error_set(
			       why,
			       "it can't be held on a file system that another machine may read; change it outside Pinfold") :
		       ask_again(why);
}

static bool is_enforced(const struct pinfold_holds *holds)
{
	return holds->config.rules.policy->mode != PINFOLD_MODE_MONITOR;
}

static bool must_settle(struct pinfold_holds *holds, const struct end *end)
{
	int handle __close = pinfold_held_file_open(&holds->tree, end->path);
	const struct pinfold_hold *hold = end->hold;

	if (hold->restarting)
		return false;
	/* A process outside has put its own file there, which is the earlier one from now on. */
	if (handle >= 0 && !pinfold_hold_is_in_force(holds, handle))
		return true;
	/* Whether a change is allowed must not depend on how soon it follows the last. */
	return hold->due && (end->permit.guarded || !end->permit.may_wait || hold->record.plain);
}

/* Content that waits already may be changed by any program, as in a merge conflict. */
static int judge_end(struct pinfold_holds *holds, struct end *end, mode_t mode,
		     const struct pinfold_held_writer *writer, struct pinfold_error *why)
{
	struct pinfold_permit *permit = &end->permit;

	pinfold_permit_judge(permit, &holds->config.rules, end->path, mode, writer);
	if (!permit->writable)
		return deny(why);
	end->hold = pinfold_hold_find(holds, end->path);
	if (end->hold && must_settle(holds, end) &&
	    !pinfold_hold_settle(holds, end->hold, PINFOLD_SETTLE_CLOSED))
		return ask_again(why);
	/* A name can be protected for a link, and not for a file. */
	if (end->hold && end->hold->record.plain == !!permit->rule)
		return deny(why);
	permit->may_wait |= end->hold && end->hold->may_wait && permit->rule;
	return 0;
}

static int open_end(struct pinfold_holds *holds, struct end *end,
		    const struct pinfold_held_writer *writer, struct pinfold_error *why)
{
	bool made = false;

	if (!end->hold) {
		if (end->permit.guarded &&
		    holds->guard.open(holds->guard.data, end->path, &made, &end->harmless, why))
			return -1;
		if (!end->harmless && check_file_system(holds, end->path, why))
			return -1;
		if (!is_enforced(holds))
			return 0;
		end->hold = pinfold_hold_open(holds, end->path, &end->permit, why);
		if (!end->hold)
			return -1;
		end->hold->made = made;
	}
	end->hold->may_wait |= end->permit.may_wait;
	end->hold->restarting = false;
	pinfold_hold_touch(holds, end->hold, writer->title);
	return 0;
}

static void await_restart(struct pinfold_hold *hold)
{
	hold->restarting = true;
	hold->due = pinfold_clock_ms() + RESTART_MS;
}

/*
 * A process outside may have the file open, and the label may know it by other names. So a copy
 * takes its place and is held, and the call starts again to find that. Returns 0 if it has.
 */
static int hold_copy(struct pinfold_holds *holds, struct pinfold_hold *hold, int handle,
		     struct pinfold_error *why)
{
	struct pinfold_held_file now __held_file = {};
	const char *path = hold->record.path;

	if (pinfold_hold_is_in_force(holds, handle))
		return 0;
	if (hold->record.plain)
		pinfold_keeper_expect(holds->config.keeper, path);
	if (pinfold_held_file_read(&now, handle, why) ||
	    pinfold_held_file_put(&now, &holds->tree, path, &holds->config.holder, why))
		return -1;
	await_restart(hold);
	return ask_again(why);
}

/* Opens the file that the call acts on, and makes sure that it is the one that the kernel saw. */
static int open_subject(struct pinfold_holds *holds, const struct pinfold_record *record,
			const char *path, struct stat *status, struct pinfold_error *why)
{
	uint32_t inode = record->op == PINFOLD_OP_RENAME ? record->peer : record->inode;
	int handle __close = *path == '/' ? pinfold_held_file_open(&holds->tree, path) : -1;

	if (*path != '/' || record->detail & PINFOLD_CHANGE_UNLINKED ||
	    (handle < 0 && errno != ENOENT))
		return deny(why);
	if (handle < 0 || fstat(handle, status) || (uint32_t)status->st_ino != inode)
		return ask_again(why);
	return pinfold_take_fd(&handle);
}

static int admit_creation(struct pinfold_holds *holds, const struct pinfold_kept_call *call,
			  const struct pinfold_held_writer *writer, struct pinfold_error *why)
{
	bool is_link = call->record.op == PINFOLD_OP_SYMLINK;
	struct end target __cleanup(clear_end) = { .path = call->target };

	if (judge_end(holds, &target, is_link ? S_IFLNK : S_IFREG, writer, why))
		return -1;
	if (is_link && holds->guard.allows_link(holds->guard.data, call->target, call->text))
		target.harmless = target.permit.may_wait = true;
	if (!target.permit.may_wait && !target.permit.guarded)
		return deny(why);
	return open_end(holds, &target, writer, why);
}

/* For a write, a change of attributes, or a deletion. */
static int admit_change(struct pinfold_holds *holds, const struct pinfold_kept_call *call,
			const struct pinfold_held_writer *writer, struct pinfold_error *why)
{
	struct end target __cleanup(clear_end) = { .path = call->target };
	struct stat status;
	int handle __close = open_subject(holds, &call->record, call->target, &status, why);

	if (handle < 0 || judge_end(holds, &target, status.st_mode, writer, why))
		return -1;
	/* In monitor mode nothing is checked afterwards, so the verdict isn't known. */
	if (!target.permit.may_wait && !(target.permit.guarded && is_enforced(holds)))
		return deny(why);
	if (open_end(holds, &target, writer, why))
		return -1;
	if (!is_enforced(holds))
		return 0;
	if (call->record.op != PINFOLD_OP_DELETE)
		return hold_copy(holds, target.hold, handle, why);
	/* Git removes a file before it writes the new one, and both belong to one hold. */
	if (!target.permit.guarded && target.hold->record.earlier.mode)
		target.hold->due = pinfold_clock_ms() + REWRITE_MS;
	return 0;
}

static int open_both_ends(struct pinfold_holds *holds, struct end *source, struct end *target,
			  int *handle, const struct pinfold_held_writer *writer,
			  struct pinfold_error *why)
{
	struct stat status;

	/* It could be a hard link to a denied file, and its copy would be readable. */
	if (fstat(*handle, &status) || status.st_nlink > 1)
		return pinfold_error_set(why, "%s has a second name; save to a new file",
					 basename(source->path));
	if (open_end(holds, target, writer, why) || open_end(holds, source, writer, why))
		return -1;
	if (!is_enforced(holds))
		return 0;
	if (hold_copy(holds, source->hold, *handle, why)) {
		if (why->code == ESTALE)
			await_restart(target->hold);
		return -1;
	}
	pinfold_closep(&source->hold->file);
	pinfold_closep(&target->hold->file);
	target->hold->file = pinfold_take_fd(handle);
	return 0;
}

static int admit_rename(struct pinfold_holds *holds, const struct pinfold_kept_call *call,
			const struct pinfold_held_writer *writer, struct pinfold_error *why)
{
	struct end source __cleanup(clear_end) = { .path = call->source };
	struct end target __cleanup(clear_end) = { .path = call->target };
	struct stat status;
	int handle __close = open_subject(holds, &call->record, call->source, &status, why);

	if (handle < 0 || judge_end(holds, &source, status.st_mode, writer, why) ||
	    judge_end(holds, &target, status.st_mode, writer, why))
		return -1;
	if (!strcmp(source.path, target.path) || (source.permit.rule && !source.permit.may_wait) ||
	    (target.permit.rule ? !target.permit.may_wait && !target.permit.guarded :
				  !source.permit.rule))
		return deny(why);
	return open_both_ends(holds, &source, &target, &handle, writer, why);
}

/* An empty folder has no content to hold. Closing one could hide the developer's files. */
static int admit_folder(struct pinfold_holds *holds, const struct pinfold_kept_call *call,
			const struct pinfold_held_writer *writer, struct pinfold_error *why)
{
	struct pinfold_permit permit __permit = {};

	pinfold_permit_judge(&permit, &holds->config.rules, call->target, S_IFDIR, writer);
	if (!permit.may_wait || (call->record.op == PINFOLD_OP_SETATTR &&
				 !pinfold_held_is_new(&holds->config.rules, call->target)))
		return deny(why);
	return check_file_system(holds, call->target, why);
}

static int admit_held(struct pinfold_holds *holds, const struct pinfold_kept_call *call,
		      struct pinfold_error *why)
{
	struct pinfold_held_writer writer __writer = {};

	pinfold_held_writer_identify(&writer, call->record.pid, call->exe);
	if (call->record.flags & PINFOLD_RECORD_DIRECTORY)
		return admit_folder(holds, call, &writer, why);
	if (call->record.op == PINFOLD_OP_RENAME)
		return admit_rename(holds, call, &writer, why);
	if (call->record.op == PINFOLD_OP_CREATE || call->record.op == PINFOLD_OP_SYMLINK)
		return admit_creation(holds, call, &writer, why);
	return admit_change(holds, call, &writer, why);
}

/* Whichever of the two places turns out to be empty ends its hold, as its project is gone. */
static int hold_at_new_place(struct pinfold_holds *holds, struct pinfold_hold *old,
			     const struct pinfold_kept_call *call, struct pinfold_error *why)
{
	const struct pinfold_held_record *from = &old->record;
	struct pinfold_held_record record __held_record = {
		.path = pinfold_path_move(from->path, call->source, call->target),
		.project = pinfold_path_within(from->project, call->source) ?
				   pinfold_path_move(from->project, call->source, call->target) :
				   pinfold_strdup(call->target),
		.label = pinfold_strdup(holds->config.label_name),
		.rule = from->rule ? pinfold_strdup(from->rule) : NULL,
		.reason = from->reason ? pinfold_strdup(from->reason) : NULL,
		.plain = from->plain,
		.resumed = from->resumed,
		.earlier = pinfold_held_file_copy(&from->earlier),
	};
	struct pinfold_hold *hold = pinfold_hold_find(holds, record.path);

	if (!hold) {
		hold = pinfold_hold_add(holds, &record, why);
		if (!hold)
			return -1;
		hold->project = old->project;
		hold->format = old->format;
		hold->may_wait = old->may_wait;
		hold->made = old->made;
		hold->file = pinfold_take_fd(&old->file);
	}
	pinfold_hold_touch(holds, hold, from->writer);
	pinfold_hold_touch(holds, old, NULL);
	return 0;
}

/* A rename onto a folder that has files fails, and must not leave holds on those. */
static int check_vacant(struct pinfold_holds *holds, const char *folder, struct pinfold_error *why)
{
	struct pinfold_strv entries __strv = {};

	pinfold_tree_list(&holds->tree, folder, &entries);
	pinfold_tree_leave(&holds->tree);
	return entries.count ?
		       pinfold_error_set(why, "the folder that it would replace isn't empty") :
		       0;
}

/* For a rename that needs no leave itself, but may take held files along. */
static int follow_rename(struct pinfold_holds *holds, const struct pinfold_kept_call *call,
			 struct pinfold_error *why)
{
	bool swaps = call->record.detail & PINFOLD_CHANGE_EXCHANGE;
	struct pinfold_hold *hold;

	/* The kernel is about to refuse these. */
	if (pinfold_path_within(call->target, call->source) ||
	    pinfold_path_within(call->source, call->target))
		return 0;
	TAILQ_FOREACH(hold, &holds->all, link) {
		const char *rest = pinfold_path_within(hold->record.path, call->source);

		if (swaps && (rest || pinfold_path_within(hold->record.path, call->target)))
			return pinfold_error_set(why, "%.300s is held; move it without an exchange",
						 hold->record.path);
		if (rest && *rest &&
		    (check_vacant(holds, call->target, why) ||
		     hold_at_new_place(holds, hold, call, why)))
			return -1;
	}
	return 0;
}

int pinfold_holds_admit(struct pinfold_holds *holds, const struct pinfold_kept_call *call,
			struct pinfold_error *why)
{
	int result;

	pinfold_held_repositories_notice(&holds->repositories, call->target,
					 call->record.op == PINFOLD_OP_WRITE);
	if (call->source)
		pinfold_held_repositories_notice(&holds->repositories, call->source, false);
	if (!(call->record.detail & PINFOLD_CHANGE_HELD))
		return call->record.op == PINFOLD_OP_RENAME ? follow_rename(holds, call, why) : 0;

	result = admit_held(holds, call, why);
	pinfold_held_repositories_rest(&holds->repositories);
	if (!result || is_enforced(holds))
		return result;
	if (!*why->text) {
		struct pinfold_explanation rule =
			pinfold_rulebook_explain(holds->config.rules.book, call->record.op,
						 PINFOLD_CAUSE_LEAD, call->target);

		pinfold_error_set(why, "%s", rule.reason);
	}
	return 1;
}

bool pinfold_holds_prepare_guard(struct pinfold_holds *holds, const struct pinfold_event *question)
{
	struct pinfold_hold *hold, *next;

	pinfold_held_repositories_notice(&holds->repositories, question->target, false);
	/* A check may read other guarded files, and the run must know which repositories it made. */
	for (hold = TAILQ_FIRST(&holds->all); hold; hold = next) {
		next = TAILQ_NEXT(hold, link);
		if (hold->format && hold->due && !hold->restarting &&
		    (!strcmp(hold->record.path, question->target) ||
		     !pinfold_keeper_is_changing(holds->config.keeper, hold->record.path)))
			pinfold_hold_settle(holds, hold, PINFOLD_SETTLE_CLOSED);
	}
	pinfold_held_repositories_rest(&holds->repositories);
	return pinfold_hold_find(holds, question->target);
}

void pinfold_holds_divert(struct pinfold_holds *holds, const struct pinfold_event *question)
{
	bool renames = question->record.op == PINFOLD_OP_RENAME;
	struct end source __cleanup(clear_end) = { .path = question->source };
	struct end target __cleanup(clear_end) = { .path = question->target };
	struct pinfold_held_writer writer __writer = {};
	struct pinfold_error why;
	int handle __close = -1;

	if (!is_enforced(holds) || (!renames && question->record.op != PINFOLD_OP_DELETE) ||
	    question->record.flags & PINFOLD_RECORD_DIRECTORY)
		return;
	pinfold_held_writer_identify(&writer, question->record.pid, question->exe);
	if (judge_end(holds, &target, S_IFREG, &writer, &why) || !target.permit.may_wait ||
	    (renames && (judge_end(holds, &source, S_IFREG, &writer, &why) || source.permit.rule)))
		return;
	handle = pinfold_held_file_open(&holds->tree, renames ? source.path : target.path);
	if (handle >= 0 && renames)
		open_both_ends(holds, &source, &target, &handle, &writer, &why);
	else if (handle >= 0 && !open_end(holds, &target, &writer, &why))
		hold_copy(holds, target.hold, handle, &why);
}
