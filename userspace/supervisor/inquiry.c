// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/inquiry.h"

#include "compiler/predict.h"
#include "guard/json.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"

/* Uses the table, because the rulebook is too slow for every entry of an index. */
static unsigned int rights_of(void *data, const char *path)
{
	struct pinfold_checker *checker = data;
	const struct pinfold_dfa *dfa = &checker->generation->dfa;
	char *inside __free = NULL;

	if (pinfold_path_within(path, checker->workspace_path))
		return pinfold_predict_rights(dfa, path);
	/* The table has the names that are protected at any depth only where the label can write. */
	inside = pinfold_format("%s%s", checker->workspace_path, path);
	return pinfold_predict_rights(dfa, path) | pinfold_predict_rights(dfa, inside);
}

int pinfold_checker_init(struct pinfold_checker *checker, const struct pinfold_context *context,
			 const struct pinfold_generation *generation,
			 const struct pinfold_strv *secrets, struct pinfold_error *err)
{
	*checker = (struct pinfold_checker){
		.generation = generation,
		.secrets = secrets,
		.root = open("/", O_PATH | O_CLOEXEC),
		.workspace_path = pinfold_facts_get(&context->facts, PINFOLD_FACT_WORKSPACE),
	};
	checker->git = pinfold_git_guard_new(&context->facts, checker->root, &checker->made,
					     (struct pinfold_rights_source){ rights_of, checker });
	checker->workspace = pinfold_path_open(checker->root, checker->workspace_path, O_PATH);
	return checker->workspace < 0 ? pinfold_error_errno(err, "can't open the workspace") : 0;
}

void pinfold_checker_release(struct pinfold_checker *checker)
{
	pinfold_git_guard_free(checker->git);
	pinfold_made_clear(&checker->made);
	pinfold_closep(&checker->workspace);
	pinfold_closep(&checker->root);
}

int pinfold_checker_open(const struct pinfold_checker *checker, struct pinfold_folder_entry *entry,
			 const char *path, struct pinfold_error *why)
{
	const char *within = pinfold_path_within(path, checker->workspace_path);

	if (within && *within)
		return pinfold_folder_entry_open(entry, checker->workspace, within, why);
	return pinfold_folder_entry_open(entry, checker->root, path, why);
}

int pinfold_inquiry_begin(struct pinfold_inquiry *inquiry, const struct pinfold_checker *checker,
			  const char *path, bool is_folder, struct pinfold_error *why)
{
	const struct pinfold_rulebook *book = &checker->generation->book;
	struct pinfold_guard_attempt *attempt = &inquiry->attempt;

	*inquiry = (struct pinfold_inquiry){ .path = pinfold_format("%s%s", path,
								    is_folder ? "/" : "") };
	*attempt = (struct pinfold_guard_attempt){
		.rule = pinfold_rulebook_find(book, PINFOLD_RULE_GUARD, inquiry->path),
		.target = PINFOLD_FOLDER_ENTRY_INIT,
		.change = { .path = inquiry->path,
			    .workspace = checker->workspace_path,
			    .book = book,
			    .secrets = checker->secrets,
			    .root = checker->root },
		.enforced = checker->generation->policy.mode != PINFOLD_MODE_MONITOR,
	};
	if (attempt->rule)
		inquiry->traits = attempt->rule->format == PINFOLD_GUARD_JSON ?
					  pinfold_guard_json_traits :
					  pinfold_git_guard_traits(attempt);
	return pinfold_checker_open(checker, &attempt->target, path, why) ?:
		       pinfold_folder_entry_stat(&attempt->target, why);
}

void pinfold_inquiry_end(struct pinfold_inquiry *inquiry)
{
	pinfold_folder_entry_close(&inquiry->attempt.target);
	free(inquiry->path);
}

int pinfold_inquiry_check(struct pinfold_inquiry *inquiry, const struct pinfold_checker *checker,
			  struct pinfold_error *why)
{
	return pinfold_guard_check_json(&inquiry->attempt.change, why) ?:
		       pinfold_git_guard_save(checker->git, &inquiry->attempt, why);
}
