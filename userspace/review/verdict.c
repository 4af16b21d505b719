// SPDX-License-Identifier: GPL-2.0-or-later
#include "review/verdict.h"

#include <fcntl.h>

#include "git/plumbing.h"
#include "held/foreign.h"
#include "held/hide.h"
#include "util/alloc.h"

static int read_setting(const struct pinfold_held_record *record, struct pinfold_held_file *current)
{
	const char *const args[] = { "config", "--file",       record->path, "--null",
				     "--get",  record->detail, NULL };
	char *value = pinfold_git_query(NULL, args, -1, NULL);

	if (value)
		*current = (struct pinfold_held_file){ record->held.mode,
						       0,
						       { value, strlen(value) } };
	return 0;
}

int pinfold_verdict_read_current(const struct pinfold_verdict_context *context,
				 const struct pinfold_held_record *record,
				 struct pinfold_held_file *current, struct pinfold_error *err)
{
	struct pinfold_held_record key = { .path = record->path }, file __held_record = {};

	if (record->kind == PINFOLD_HELD_SETTING)
		return read_setting(record, current);
	if (!pinfold_held_record_read(context->store, &key, &file) ||
	    file.state != PINFOLD_HELD_LIVE)
		return pinfold_held_file_load(current, context->tree, record->path, err);
	*current = pinfold_held_file_copy(&file.earlier);
	return 0;
}

static int install(const struct pinfold_verdict_context *context,
		   const struct pinfold_held_record *record, struct pinfold_error *err)
{
	const char *const args[] = { "config",
				     "--file",
				     record->path,
				     "--replace-all",
				     "--",
				     record->detail,
				     record->held.content.data,
				     NULL };
	struct pinfold_held_file file = record->held;
	char *output __free = NULL;

	if (record->kind == PINFOLD_HELD_SETTING) {
		output = pinfold_git_query(NULL, args, -1, NULL);
		return output ? 0 :
				pinfold_error_set(err, "git can't set %s there", record->detail);
	}
	file.mtime = 0;
	if (record->kind == PINFOLD_HELD_FILE &&
	    pinfold_held_file_put(&file, context->tree, record->path, NULL, err))
		return -1;
	pinfold_held_file_sync(context->tree, record->path);
	pinfold_foreign_trust_path(context->store, &record->held, record->path, record->project);
	return 0;
}

static int carry_out(const struct pinfold_verdict_context *context,
		     struct pinfold_held_record *record, const struct pinfold_held_file *current,
		     bool accept, struct pinfold_error *err)
{
	struct pinfold_held_record stored __held_record = {};
	struct pinfold_held_file now __held_file = {};

	if (!pinfold_held_record_read(context->store, record, &stored) ||
	    stored.state != PINFOLD_HELD_WAITING ||
	    !pinfold_held_file_equal(&stored.held, &record->held))
		return pinfold_error_set(err, "a run or another review has changed it; look again");
	if (accept && (pinfold_verdict_read_current(context, record, &now, err) ||
		       !pinfold_held_file_equal(&now, current)))
		return pinfold_error_set(err,
					 "the file that it would replace has changed; look again");
	if (accept && install(context, record, err))
		return -1;
	pinfold_held_unhide(&stored, 1, NULL);
	pinfold_held_record_remove(context->store, record);
	return 0;
}

int pinfold_verdict_carry_out(const struct pinfold_verdict_context *context,
			      struct pinfold_held_record *record,
			      const struct pinfold_held_file *current, bool accept,
			      struct pinfold_error *err)
{
	char *digest __free = pinfold_held_file_digest(&record->held);
	int failed;

	if (record->state == PINFOLD_HELD_LIVE)
		return context->relay(record, digest, accept, err);
	if (pinfold_held_store_lock(context->store, err))
		return -1;
	failed = carry_out(context, record, current, accept, err);
	pinfold_held_store_unlock(context->store);
	return failed;
}
