// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/settle.h"

#include "kernel/questions.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define RETRY_MS 1000

static bool retry(struct pinfold_hold *hold, unsigned int ms)
{
	hold->due = pinfold_clock_ms() + ms;
	return true;
}

static bool has_writer(const struct pinfold_holds *holds, int handle)
{
	const struct pinfold_file_facts *files = &holds->config.files;
	struct stat status;

	return !fstat(handle, &status) && S_ISREG(status.st_mode) &&
	       files->writers(files->data, handle);
}

/*
 * An inode that has lost its name stays held until it is gone, for a process that is just opening
 * it. One with a name elsewhere would stay so for good.
 */
static void drop_file(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	struct stat status;

	if (hold->file >= 0 && !fstat(hold->file, &status) && status.st_nlink)
		pinfold_kernel_release(holds->config.holder.kernel, hold->file,
				       &(struct pinfold_error){});
	pinfold_closep(&hold->file);
}

static int replace(struct pinfold_holds *holds, struct pinfold_hold *hold,
		   const struct pinfold_held_file *file, struct pinfold_error *err)
{
	if (hold->record.plain)
		pinfold_keeper_expect(holds->config.keeper, hold->record.path);
	if (pinfold_held_file_put(file, &holds->tree, hold->record.path, NULL, err))
		return -1;
	drop_file(holds, hold);
	return 0;
}

int pinfold_hold_revert(struct pinfold_holds *holds, struct pinfold_hold *hold,
			struct pinfold_error *err)
{
	return replace(holds, hold, &hold->record.earlier, err);
}

/* The owner can read it. Other users can write it only if they could before, or by the umask. */
static mode_t safe_mode(const struct pinfold_held_record *record)
{
	mode_t mask = umask(0);

	umask(mask);
	if (!S_ISREG(record->held.mode))
		return record->held.mode;
	mask = ((mask & 0020) | 0002) & ~(S_ISREG(record->earlier.mode) ? record->earlier.mode : 0);
	return (record->held.mode & ~(mask | 07000)) | 0400;
}

/* Git notices a new inode, and in mid-rebase takes it for a local change. */
static bool can_stay(const struct pinfold_hold *hold)
{
	const struct pinfold_held_file *held = &hold->record.held;
	struct stat status;

	return !hold->was_open && !fstat(hold->file, &status) && status.st_nlink == 1 &&
	       status.st_uid == geteuid() && status.st_mode == held->mode &&
	       (size_t)status.st_size == held->content.size;
}

static bool is_introduced(const struct pinfold_holds *holds,
			  const struct pinfold_held_record *record)
{
	char *digest __free = pinfold_held_file_digest(&record->earlier);

	return !record->earlier.mode ||
	       !strcmp(pinfold_json_string(holds->introduced, record->path), digest);
}

int pinfold_hold_release(struct pinfold_holds *holds, struct pinfold_hold *hold,
			 struct pinfold_error *err)
{
	struct pinfold_held_record *record = &hold->record;
	char *digest __free = pinfold_held_file_digest(&record->held);

	record->held.mode = safe_mode(record);
	if (record->held.mode &&
	    (can_stay(hold) ? pinfold_kernel_release(holds->config.holder.kernel, hold->file, err) :
			      replace(holds, hold, &record->held, err)))
		return -1;
	if (is_introduced(holds, record))
		json_object_set_new_nocheck(holds->introduced, record->path, json_string(digest));
	pinfold_hold_close(holds, hold);
	return 0;
}

/* The write itself succeeded, so this is the only record of the refusal. */
static void log_refusal(const struct pinfold_holds *holds, const struct pinfold_held_record *record,
			const char *reason)
{
	const struct pinfold_holder *holder = &holds->config.holder;
	const char *rule = record->rule ?: "base:protected";
	json_auto_t *note = json_pack("{s:s,s:o,s:o,s:o,s:b}", "op", "write", "target",
				      pinfold_text_json(record->path), "rule",
				      pinfold_text_json(rule), "reason", pinfold_text_json(reason),
				      "answered", true);
	char *text __free = pinfold_must(json_dumps(note, JSON_COMPACT));

	if (pinfold_kernel_note(holder->kernel, holder->label_id, text, PINFOLD_VERDICT_DENY,
				&(struct pinfold_error){}))
		pinfold_warn("took back a change to %s (%s: %s)", record->path, rule, reason);
}

static bool refuse(struct pinfold_holds *holds, struct pinfold_hold *hold, const char *reason)
{
	if (pinfold_hold_revert(holds, hold, &(struct pinfold_error){}))
		return retry(hold, RETRY_MS);
	log_refusal(holds, &hold->record, reason);
	pinfold_hold_close(holds, hold);
	return false;
}

static bool await_review(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	struct pinfold_error err;

	/* An older list of steps would have the developer's `git rebase --continue` repeat some. */
	if (hold->format == PINFOLD_GUARD_GIT_REBASE)
		pinfold_held_file_clear(&hold->record.earlier);
	hold->record.held.mode = safe_mode(&hold->record);
	hold->record.ready = true;
	if (pinfold_held_record_write(&holds->store, &hold->record, &err))
		return refuse(holds, hold, err.text);
	hold->due = 0;
	return true;
}

static bool has_folder(struct pinfold_holds *holds, const char *path,
		       const struct pinfold_status *was)
{
	struct pinfold_version now __version = {};
	int failed = pinfold_tree_look(&holds->tree, path, &now);

	pinfold_tree_leave(&holds->tree);
	return failed ||
	       (S_ISDIR(now.status.mode) &&
		(!was || (now.status.inode == was->inode && now.status.born == was->born)));
}

static bool may_stay_removed(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	const struct pinfold_held_record *record = &hold->record;
	char *folder __free = pinfold_path_parent(record->path);
	/* The workspace keeps its rules if it is renamed, and can't be replaced. */
	bool is_workspace = !strcmp(record->project, record->workspace);
	enum pinfold_removal removal;

	if (is_introduced(holds, record) ||
	    (!is_workspace && !has_folder(holds, record->project, &hold->project)) ||
	    (hold->format && (hold->made || !has_folder(holds, folder, NULL))))
		return true;
	removal = hold->may_wait ? pinfold_known_judge_removal(&holds->known, record) :
				   PINFOLD_REMOVAL_LOSES;
	if (removal == PINFOLD_REMOVAL_NEW)
		json_object_set_new_nocheck(holds->removed, record->path,
					    json_string_nocheck(record->project));
	return removal != PINFOLD_REMOVAL_LOSES;
}

static bool settle_removal(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	pinfold_held_file_clear(&hold->record.held);
	if (may_stay_removed(holds, hold)) {
		pinfold_hold_close(holds, hold);
		return false;
	}
	if (hold->may_wait)
		return await_review(holds, hold);
	return refuse(holds, hold, "this run didn't make it; delete it outside Pinfold");
}

static bool settle_plain(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	struct pinfold_error ignored;

	if (pinfold_held_file_read(&hold->record.held, hold->file, &ignored) ||
	    replace(holds, hold, &hold->record.held, &ignored))
		drop_file(holds, hold);
	pinfold_hold_close(holds, hold);
	return false;
}

static bool settle_content(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	struct pinfold_held_record *record = &hold->record;
	struct pinfold_error why = {};
	bool passes;

	if (pinfold_held_file_read(&record->held, hold->file, &why))
		return why.code == EFBIG ? refuse(holds, hold, why.text) : retry(hold, RETRY_MS);
	passes = pinfold_held_file_equal(&record->held, &record->earlier) ||
		 (hold->format && S_ISREG(record->held.mode) &&
		  !holds->guard.check(holds->guard.data, record, hold->made, &why));
	if (passes || (hold->may_wait && pinfold_known_has(&holds->known, record)))
		return pinfold_hold_release(holds, hold, &why) && retry(hold, RETRY_MS);
	return hold->may_wait ? await_review(holds, hold) :
				refuse(holds, hold, *why.text ? why.text : record->reason);
}

static bool is_same_file(int a, int b)
{
	struct stat one, other;

	return a >= 0 && b >= 0 && !fstat(a, &one) && !fstat(b, &other) &&
	       one.st_ino == other.st_ino && one.st_dev == other.st_dev;
}

/* The earlier file goes there first, so that the new hold and the keeper both begin with that. */
static int hold_again(struct pinfold_holds *holds, const struct pinfold_hold *old, const char *path,
		      struct pinfold_error *err)
{
	const struct pinfold_permit permit = { .may_wait = !old->record.plain };
	struct pinfold_held_file held __held_file = {};

	if (old->record.plain)
		return pinfold_hold_open(holds, path, &permit, err) ? 0 : -1;
	if (pinfold_held_file_read(&held, old->file, err) ||
	    pinfold_held_file_put(&old->record.earlier, &holds->tree, path, NULL, err) ||
	    !pinfold_hold_open(holds, path, &permit, err))
		return -1;
	return pinfold_held_file_put(&held, &holds->tree, path, &holds->config.holder, err);
}

/* The held inode has left its name. If it was moved from outside, hold it at the new one. */
static void follow_file(struct pinfold_holds *holds, struct pinfold_hold *hold)
{
	char *link __free = pinfold_format("/proc/self/fd/%d", hold->file);
	char path[PINFOLD_PATH_MAX] = "";
	int handle __close = -1;
	struct pinfold_error err;

	if (readlink(link, path, sizeof(path) - 1) > 0 && *path == '/')
		handle = pinfold_held_file_open(&holds->tree, path);
	if (!is_same_file(handle, hold->file) || !pinfold_hold_is_in_force(holds, handle)) {
		drop_file(holds, hold);
		return;
	}
	if (!pinfold_hold_find(holds, path) && hold_again(holds, hold, path, &err))
		pinfold_warn("can't follow a held file to %s: %s", path, err.text);
	pinfold_closep(&hold->file);
}

bool pinfold_hold_settle(struct pinfold_holds *holds, struct pinfold_hold *hold,
			 enum pinfold_settling settling)
{
	int handle __close = pinfold_held_file_open(&holds->tree, hold->record.path);

	hold->restarting = false;
	if (handle < 0 && errno != ENOENT)
		return retry(hold, RETRY_MS);
	if (hold->file >= 0 && !is_same_file(hold->file, handle))
		follow_file(holds, hold);
	pinfold_closep(&hold->file);
	if (handle < 0)
		return settle_removal(holds, hold);
	/* The call failed, or a process outside has put its own file there. */
	if (!pinfold_hold_is_in_force(holds, handle)) {
		pinfold_hold_close(holds, hold);
		return false;
	}
	hold->file = pinfold_take_fd(&handle);
	hold->was_open = has_writer(holds, hold->file);
	if (hold->was_open && settling == PINFOLD_SETTLE_CLOSED)
		return retry(hold, PINFOLD_HOLD_QUIET_MS);
	return hold->record.plain ? settle_plain(holds, hold) : settle_content(holds, hold);
}
