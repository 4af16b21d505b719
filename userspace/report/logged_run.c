// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/logged_run.h"

#include "util/text.h"

/* A log spells out the bytes that aren't UTF-8. */
static bool is_logged_as(const char *path, const char *logged)
{
	json_auto_t *spelt = pinfold_text_json(path);

	return !strcmp(json_string_value(spelt), logged);
}

/*
 * Names are used again, and a log may come from another machine. But a run enters the store after
 * its log has begun, and before its command starts.
 */
static bool fits(const struct pinfold_stored_run *stored, const struct pinfold_logged_run *logged)
{
	return !strcmp(stored->label, logged->label) && stored->launched >= logged->began &&
	       stored->launched <= logged->latest;
}

struct pinfold_account *pinfold_logged_run_read(const struct pinfold_logged_run *logged,
						bool *named, struct pinfold_error *err)
{
	struct pinfold_kept_run run __kept_run = {};
	bool any = logged->workspace && !pinfold_kept_run_find(&run, logged->label, err);

	for (size_t i = 0; any && i < run.runs.count; i++) {
		const struct pinfold_stored_run *stored = &run.runs.items[i];
		struct pinfold_run_header header __run_header = {};
		struct pinfold_account *account;

		if (!fits(stored, logged))
			continue;
		pinfold_store_read_header(stored, &header);
		if (!header.workspace || !is_logged_as(header.workspace, logged->workspace))
			continue;
		*named = stored == run.stored;
		run.running &= *named;
		run.stored = stored;
		account = pinfold_kept_run_read(&run, (struct pinfold_account_options){}, err);
		err->code = 0;
		return account;
	}
	pinfold_error_code(err, ENOENT, "no versions are kept");
	return NULL;
}
