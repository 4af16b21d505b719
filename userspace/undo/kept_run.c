// SPDX-License-Identifier: GPL-2.0-or-later
#include "undo/kept_run.h"

#include "audit/entry.h"
#include "audit/log.h"
#include "kernel/kernel.h"
#include "survey/private_folders.h"
#include "survey/survey.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/text.h"
#include "versions/unnoted.h"

/* For how long after the journal's last note a change counts as the label's, if there is no log. */
#define LAST_CALL_NS (2 * PINFOLD_NS_PER_SECOND)

/* Without the module there is no label. */
static void list_running(struct pinfold_strv *names)
{
	struct pinfold_error ignored;
	struct pinfold_kernel *kernel __kernel_link = pinfold_kernel_open(&ignored);
	struct pinfold_label_info *labels __free = NULL;
	char *prefix __free = pinfold_format("%u.", geteuid());
	size_t count = 0;

	if (kernel)
		pinfold_kernel_list(kernel, &labels, &count, &ignored);
	for (size_t i = 0; i < count; i++)
		if (labels[i].owner == geteuid() && !(labels[i].state & PINFOLD_STATE_ENDED) &&
		    pinfold_text_starts(labels[i].name, prefix))
			pinfold_strv_add(names, labels[i].name + strlen(prefix));
}

/* A name can be used again, and then a label or a log of that name belongs to the newer run. */
static bool is_newest_of_its_name(const struct pinfold_kept_run *run,
				  const struct pinfold_stored_run *stored)
{
	for (const struct pinfold_stored_run *later = stored + 1;
	     later < run->runs.items + run->runs.count; later++)
		if (!strcmp(later->label, stored->label))
			return false;
	return true;
}

static int say_not_found(const char *label, const char *folder, struct pinfold_error *err)
{
	char *log __free = label ? pinfold_log_find(label, err) : NULL;

	if (!label)
		return pinfold_error_code(
			err, ENOENT,
			"no run in %s has kept versions; name its label if it ran elsewhere",
			folder);
	if (!log)
		return pinfold_error_code(err, ENOENT, "there is no label '%s'", label);
	return pinfold_error_code(
		err, ENOENT,
		"no versions of %s are kept: they have expired or were cleaned, or it is no run",
		label);
}

int pinfold_kept_run_find(struct pinfold_kept_run *run, const char *label,
			  struct pinfold_error *err)
{
	char *store __free = pinfold_caller_store(&run->facts, err);
	char *folder __free = getcwd(NULL, 0);
	struct pinfold_strv running __strv = {};

	if (!store)
		return -1;
	if (!label && !folder)
		return pinfold_error_errno(err, "name the label, since the current folder is gone");
	pinfold_store_list(store, &run->runs);
	for (size_t i = run->runs.count; i--;) {
		run->stored = &run->runs.items[i];
		if (label && strcmp(run->stored->label, label))
			continue;
		pinfold_run_header_release(&run->header);
		pinfold_store_read_header(run->stored, &run->header);
		/* One that is too new may be the one, so an older run must not be taken for it. */
		if (label || run->header.too_new ||
		    (run->header.workspace && pinfold_path_within(folder, run->header.workspace))) {
			list_running(&running);
			run->running = pinfold_strv_contains(&running, run->stored->label) &&
				       is_newest_of_its_name(run, run->stored);
			return 0;
		}
	}
	return say_not_found(label, folder, err);
}

void pinfold_kept_run_release(struct pinfold_kept_run *run)
{
	pinfold_run_header_release(&run->header);
	pinfold_stored_runs_clear(&run->runs);
	pinfold_facts_release(&run->facts);
}

int pinfold_kept_run_check_idle(const struct pinfold_kept_run *run, struct pinfold_error *err)
{
	const char *workspace = run->header.workspace;
	struct pinfold_strv running __strv = {};

	list_running(&running);
	for (size_t i = 0; workspace && i < run->runs.count; i++) {
		const struct pinfold_stored_run *other = &run->runs.items[i];
		struct pinfold_run_header header __run_header = {};

		if (!pinfold_strv_contains(&running, other->label) ||
		    !is_newest_of_its_name(run, other))
			continue;
		pinfold_store_read_header(other, &header);
		if (header.workspace && (pinfold_path_within(header.workspace, workspace) ||
					 pinfold_path_within(workspace, header.workspace)))
			return pinfold_error_code(err, EBUSY,
						  "%s is still running in %s: end it first",
						  other->label, header.workspace);
	}
	return 0;
}

static char *find_log(const struct pinfold_kept_run *run)
{
	struct pinfold_error ignored;

	return is_newest_of_its_name(run, run->stored) ?
		       pinfold_log_find(run->stored->label, &ignored) :
		       NULL;
}

static json_t *list_made(const void *data)
{
	const struct pinfold_kept_run *run = data;
	struct pinfold_error ignored;
	char *path __free = find_log(run);
	struct pinfold_log *log __log = path ? pinfold_log_open(path, &ignored) : NULL;
	json_auto_t *made = pinfold_must(json_object());
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;
	json_t *record;

	while (log && pinfold_log_next(log, &record, &ignored) > 0) {
		pinfold_entry_from_json(&entry, record, &scratch);
		/* A later label of that name need not be in the store. */
		if (entry.op == PINFOLD_OP_GAP ||
		    (entry.op == PINFOLD_OP_START && entry.time > run->stored->launched))
			return NULL;
		if (entry.verdict != PINFOLD_VERDICT_DENY &&
		    (entry.op == PINFOLD_OP_CREATE || entry.op == PINFOLD_OP_MKDIR ||
		     entry.op == PINFOLD_OP_SYMLINK))
			json_object_set_new(made, entry.target, json_true());
	}
	return log && pinfold_log_ended(log) ? json_incref(made) : NULL;
}

/* The journal doesn't say if the supervisor was killed. The recorder then wrote the log's end. */
static uint64_t guess_end(const struct pinfold_kept_run *run)
{
	char *journal __free = pinfold_path_join(run->stored->folder, "journal");
	char *log __free = find_log(run);
	struct stat status;

	if (log && !stat(log, &status))
		return pinfold_time_of(status.st_mtim);
	return stat(journal, &status) ? 0 : pinfold_time_of(status.st_mtim) + LAST_CALL_NS;
}

struct pinfold_account *pinfold_kept_run_read(const struct pinfold_kept_run *run,
					      struct pinfold_account_options options,
					      struct pinfold_error *err)
{
	struct pinfold_account *account;

	options.ended = run->running ? 0 : guess_end(run);
	if (!run->running)
		pinfold_unnoted_recover(run->stored->folder, list_made, run);
	account = pinfold_account_read(run->stored->folder, &options, err);
	if (!account)
		pinfold_error_code(err, err->code, "%s: %s", run->stored->label, err->text);
	return account;
}
