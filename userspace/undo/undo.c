// SPDX-License-Identifier: GPL-2.0-or-later
#include "undo/undo.h"

#include <termios.h>

#include "held/recover.h"
#include "undo/listing.h"
#include "undo/progress.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/text.h"
#include "versions/restore.h"

#define LINES_MAX 40
#define COMMAND_SHOWN 60

/* An account, and the plan for it. */
struct work {
	struct pinfold_account *account;
	enum pinfold_step *steps;
	struct pinfold_listing listing;
	size_t count; /* of the paths to restore */
};

static void release(struct work *work)
{
	pinfold_account_freep(&work->account);
	work->account = NULL;
	free(pinfold_take(work->steps));
}

static void plan(struct work *work, const struct pinfold_strv *paths)
{
	work->steps = pinfold_plan_make(work->account, paths);
	work->listing.account = work->account;
	work->listing.steps = work->steps;
	work->count = pinfold_listing_count(&work->listing, PINFOLD_STEP_RESTORE);
}

/* @folder is a run's, in the store of kept versions. */
static void open_held(struct pinfold_held_store *held, const char *folder)
{
	char *versions __free = pinfold_path_parent(folder);

	pinfold_held_store_init(held, versions);
}

/* Undo keeps what it replaces, and redo would then install a held file that nobody has reviewed. */
static int recover_held(const char *folder, struct pinfold_error *err)
{
	struct pinfold_held_store held __held_store = {};

	open_held(&held, folder);
	return pinfold_held_recover(&held) ? 0 : pinfold_error_set(err, "nothing was changed");
}

static size_t set_held_aside(const char *folder, const char *label, bool undone)
{
	struct pinfold_held_store held __held_store = {};

	open_held(&held, folder);
	return pinfold_held_set_aside(&held, label, undone);
}

static int prepare(struct work *work, const struct pinfold_kept_run *run,
		   struct pinfold_undo_options *options, struct pinfold_error *err)
{
	const struct pinfold_account_options wanted = { .since = options->selection.since,
							.redo = options->redo,
							.lock = !options->dry_run };

	if (!options->dry_run &&
	    (pinfold_kept_run_check_idle(run, err) || recover_held(run->stored->folder, err)))
		return -1;
	work->account = pinfold_kept_run_read(run, wanted, err);
	if (!work->account ||
	    pinfold_selection_check(&options->selection, work->account, run->stored->label, err))
		return -1;
	plan(work, &options->selection.paths);
	return 0;
}

/* Returns whether each path that the plan restores is back. */
static bool carry_out(struct work *work, const char *label, bool redo)
{
	struct pinfold_progress progress = pinfold_progress_start(redo ? "Redoing" : "Undoing",
								  2 * work->count);
	const struct pinfold_restore_options options = { pinfold_progress_step, &progress };
	struct pinfold_strv failures __strv = {};
	struct pinfold_error err;
	int failed = pinfold_restore(work->account, work->steps, &options, &failures, &err);

	pinfold_progress_end(&progress);
	if (failed)
		pinfold_warn("%s: %s; nothing was changed", label, err.text);
	for (size_t i = 0; i < failures.count && i < LINES_MAX; i++)
		pinfold_warn("can't restore %s", failures.items[i]);
	if (failures.count)
		pinfold_warn("%zu of %zu paths aren't restored; `pinfold %s %s` tries those again",
			     failures.count, work->count, redo ? "redo" : "undo", label);
	return !failed && !failures.count;
}

static void print_heading(const struct work *work, const char *label, bool redo)
{
	time_t launched = work->account->launched / PINFOLD_NS_PER_SECOND;
	char *start __free = pinfold_strndup(work->account->command, COMMAND_SHOWN);
	char *command __free = pinfold_text_escape(start);
	char date[32];

	strftime(date, sizeof(date), "%F %R", localtime(&launched));
	printf("To %s %s (%s%s, started %s):\n", redo ? "redo" : "undo", label, command,
	       strcmp(start, work->account->command) ? "..." : "", date);
}

static bool confirm(void)
{
	char *line __free = NULL;
	size_t size = 0;

	fflush(stdout);
	/* What was typed before the plan was shown is no answer to it. */
	tcflush(STDIN_FILENO, TCIFLUSH);
	fputs("Go ahead? [y/N] ", stderr);
	return getline(&line, &size, stdin) > 0 && rpmatch(line + strspn(line, " \t")) == 1;
}

static int status_of(const struct work *work)
{
	return pinfold_listing_count(&work->listing, PINFOLD_STEP_LOST) ? EXIT_FAILURE :
									  EXIT_SUCCESS;
}

int pinfold_undo(struct pinfold_undo_options *options)
{
	struct pinfold_kept_run run __kept_run = {};
	struct work work __cleanup(release) = {
		.listing = { .facts = &run.facts,
			     .lines_max = options->dry_run ? SIZE_MAX : LINES_MAX,
			     .out = stdout },
	};
	const char *verb = options->redo ? "redo" : "undo", *label;
	struct pinfold_error err;

	if (pinfold_kept_run_find(&run, options->selection.label, &err) ||
	    prepare(&work, &run, options, &err))
		return pinfold_error_print(&err);
	label = run.stored->label;
	if (work.count) {
		print_heading(&work, label, options->redo);
		pinfold_listing_print_restored(&work.listing);
	} else {
		printf("There is nothing of %s to %s.\n", label, verb);
	}
	pinfold_listing_print_left(&work.listing);
	fflush(stdout);
	if (options->dry_run)
		return EXIT_SUCCESS;

	if (work.count && !options->yes) {
		if (!isatty(STDIN_FILENO))
			pinfold_warn("nothing was changed: without a terminal, %s needs --yes",
				     verb);
		if (!isatty(STDIN_FILENO) || !confirm())
			return EXIT_FAILURE;
		/* The files may have been edited while the question was open. */
		release(&work);
		if (prepare(&work, &run, options, &err))
			return pinfold_error_print(&err);
	}
	if (!carry_out(&work, label, options->redo))
		return EXIT_FAILURE;
	if ((work.count || options->yes) && !options->selection.since &&
	    !options->selection.paths.count &&
	    set_held_aside(run.stored->folder, label, !options->redo))
		printf("Its held files %s for review.\n",
		       options->redo ? "wait again" : "no longer wait");
	if (work.count)
		printf("Done. `pinfold %s %s` takes that back.\n", options->redo ? "undo" : "redo",
		       label);
	return status_of(&work);
}

int pinfold_undo_discard(const char *folder, const char *label_name,
			 const struct pinfold_facts *facts)
{
	struct work work __cleanup(release) = {
		.listing = { .facts = facts, .lines_max = LINES_MAX, .out = stderr },
	};
	struct pinfold_error err;

	work.account = pinfold_account_read(folder,
					    &(struct pinfold_account_options){ .lock = true },
					    &err);
	if (!work.account) {
		pinfold_warn("can't discard the changes of %s: %s", label_name, err.text);
		return EXIT_FAILURE;
	}
	plan(&work, &(struct pinfold_strv){});
	if (!carry_out(&work, label_name, false))
		return EXIT_FAILURE;
	set_held_aside(folder, label_name, true);
	if (work.count)
		pinfold_warn("discarded %zu change%s; `pinfold redo %s` brings %s back", work.count,
			     work.count == 1 ? "" : "s", label_name,
			     work.count == 1 ? "it" : "them");
	pinfold_listing_print_left(&work.listing);
	return status_of(&work);
}
