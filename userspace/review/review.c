// SPDX-License-Identifier: GPL-2.0-or-later
#include "review/review.h"

#include <ctype.h>
#include <termios.h>

#include "held/recover.h"
#include "review/show.h"
#include "summary/format.h"
#include "survey/survey.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/path.h"

#define DIGEST_BYTES_MAX 256

struct session {
	enum pinfold_review_action action;
	struct pinfold_facts facts;
	struct pinfold_held_store store;
	struct pinfold_tree tree;
	struct pinfold_verdict_context context;
	bool asks;
	bool quit;
	size_t shown, undecided;
};

static void end_session(struct session *session)
{
	pinfold_tree_release(&session->tree);
	pinfold_held_store_release(&session->store);
	pinfold_facts_release(&session->facts);
}

static bool is_reviewable(struct session *session, const struct pinfold_held_record *record)
{
	return record->ready && !record->plain && record->state != PINFOLD_HELD_UNDONE &&
	       pinfold_path_is_folder(session->tree.root, record->project);
}

static bool is_selected(const struct pinfold_held_record *record, const struct pinfold_strv *paths,
			const char *current)
{
	if (paths->count)
		return pinfold_path_among(record->path, paths);
	return current && (pinfold_path_within(record->path, current) ||
			   (record->workspace && pinfold_path_within(current, record->workspace)));
}

/* Notes what is being shown. Returns whether an earlier review showed something else. */
static bool differs_from_last_shown(const struct session *session,
				    const struct pinfold_held_record *record)
{
	char *place __free = pinfold_held_record_place(&session->store, record);
	char *path __free = pinfold_format("%s" PINFOLD_HELD_SHOWN, place);
	char *last __free = pinfold_file_read(AT_FDCWD, path, DIGEST_BYTES_MAX, NULL);
	char *digest __free = pinfold_held_file_digest(&record->held);

	pinfold_file_replace(AT_FDCWD, path, 0600, digest, strlen(digest));
	return last && strcmp(last, digest);
}

static enum pinfold_review_action ask(struct session *session)
{
	char *line __free = NULL;
	size_t size = 0;

	/* What was typed before the change was shown is no answer to it. */
	tcflush(STDIN_FILENO, TCIFLUSH);
	for (;;) {
		fputs("Accept, reject, skip or quit? [a/r/S/q] ", stderr);
		switch (getline(&line, &size, stdin) < 0 ? 'q' :
							   tolower(line[strspn(line, " \t")])) {
		case 'a':
			return PINFOLD_ACTION_ACCEPT;
		case 'r':
			return PINFOLD_ACTION_REJECT;
		case 'q':
			session->quit = true;
			return PINFOLD_ACTION_ASK;
		case 's':
		case '\n':
			return PINFOLD_ACTION_ASK;
		}
	}
}

static int decide(struct session *session, struct pinfold_held_record *record,
		  const struct pinfold_held_file *current, struct pinfold_error *err)
{
	enum pinfold_review_action action = session->action;
	char *path __free = pinfold_format_path(&session->facts, record->path);

	if (session->shown++)
		putchar('\n');
	if (pinfold_review_show(&session->store, &session->facts, record, current, err) &&
	    action != PINFOLD_ACTION_REJECT)
		return -1;
	if (differs_from_last_shown(session, record) && action == PINFOLD_ACTION_ACCEPT)
		return pinfold_error_set(
			err, "it has changed since you saw it; if this is right, accept it again");
	if (session->asks)
		action = ask(session);
	if (action == PINFOLD_ACTION_ASK) {
		session->undecided++;
		return 0;
	}
	if (pinfold_verdict_carry_out(&session->context, record, current,
				      action == PINFOLD_ACTION_ACCEPT, err))
		return -1;
	printf("%s %s%s\n", action == PINFOLD_ACTION_ACCEPT ? "Accepted" : "Rejected", path,
	       action == PINFOLD_ACTION_REJECT &&
			       (record->hidden || record->kind == PINFOLD_HELD_COMMITTED) ?
		       "; git's index or commits still have the change" :
		       "");
	return 0;
}

/* Returns 1 if there was something to review, or else 0; or -1. */
static int review_one(struct session *session, struct pinfold_held_record *record)
{
	struct pinfold_held_file current __held_file = {};
	struct pinfold_error err;

	if (!pinfold_verdict_read_current(&session->context, record, &current, &err)) {
		/* The developer has put the same content there in the meantime. */
		if (record->state == PINFOLD_HELD_WAITING &&
		    pinfold_held_file_equal(&current, &record->held) &&
		    !pinfold_verdict_carry_out(&session->context, record, &current, false, &err))
			return 0;
		if (!decide(session, record, &current, &err))
			return 1;
	}
	pinfold_warn("%s: %s", record->path, err.text);
	return -1;
}

static bool check_paths(const struct pinfold_held_records *records,
			const struct pinfold_strv *paths)
{
	bool all_found = true;

	pinfold_strv_for_each(path, paths) {
		size_t i = 0;

		while (i < records->count && !pinfold_path_within(records->items[i].path, path))
			i++;
		if (i == records->count) {
			pinfold_warn("nothing waits for review at %s", path);
			all_found = false;
		}
	}
	return all_found;
}

static int review_all(struct session *session, const struct pinfold_strv *paths)
{
	struct pinfold_held_records records __held_records = {};
	char *current __free = getcwd(NULL, 0), *other __free = NULL;
	size_t found = 0;
	bool failed = false;

	pinfold_held_store_list(&session->store, &records);
	if (!check_paths(&records, paths))
		return EXIT_FAILURE;
	for (size_t i = 0; i < records.count && !session->quit; i++) {
		struct pinfold_held_record *record = &records.items[i];
		int result = 0;

		if (!is_reviewable(session, record))
			continue;
		if (is_selected(record, paths, current))
			result = review_one(session, record);
		else if (!other && !paths->count)
			other = pinfold_format_path(&session->facts, record->project);
		found += !!result;
		failed |= result < 0;
	}
	if (!found)
		puts("Nothing waits for review here.");
	if (!found && other)
		printf("Something does elsewhere: pinfold review %s\n", other);
	if (session->undecided && !session->asks)
		puts("\nTo decide: pinfold review --accept or --reject, each with paths or for all of these.");
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int pinfold_review_run(enum pinfold_review_action action, const struct pinfold_strv *paths,
		       pinfold_verdict_relay_fn *relay)
{
	struct session session __cleanup(end_session) = {
		.action = action,
		.context = { &session.store, &session.tree, relay },
		.asks = action == PINFOLD_ACTION_ASK && isatty(STDIN_FILENO) &&
			isatty(STDOUT_FILENO),
	};
	struct pinfold_error err;
	char *versions __free = pinfold_caller_store(&session.facts, &err);
	bool recovered;

	pinfold_tree_init(&session.tree);
	if (!versions)
		return pinfold_error_print(&err);
	pinfold_held_store_init(&session.store, versions);
	recovered = pinfold_held_recover(&session.store);
	if (action == PINFOLD_ACTION_RECOVER)
		return recovered ? EXIT_SUCCESS : EXIT_FAILURE;
	return review_all(&session, paths);
}
