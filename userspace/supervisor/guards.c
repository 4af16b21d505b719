// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/guards.h"

#include "compiler/predict.h"
#include "git/guard.h"
#include "guard/json.h"
#include "kernel/questions.h"
#include "supervisor/drafts.h"
#include "supervisor/seal.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"

struct pinfold_guards {
	const struct pinfold_generation *generation;
	const struct pinfold_strv *secrets;
	struct pinfold_keeper *keeper;
	int root;
	const char *workspace_path;
	int workspace; /* the kernel goes on using @workspace_path if the user renames the folder */
	struct pinfold_made made;
	struct pinfold_sealer sealer;
	struct pinfold_drafts *drafts;
	struct pinfold_git_guard *git;
};

/* One question, while it is being judged. */
struct inquiry {
	const struct pinfold_event *question;
	struct pinfold_guard_attempt attempt;
	struct pinfold_guard_traits traits;
	struct pinfold_folder_entry source;
};

static void end_inquiry(struct inquiry *inquiry)
{
	pinfold_folder_entry_close(&inquiry->attempt.target);
	pinfold_folder_entry_close(&inquiry->source);
	free(inquiry->attempt.change.before.data);
	free(inquiry->attempt.change.after.data);
}

static int open_entry(const struct pinfold_guards *guards, struct pinfold_folder_entry *entry,
		      const char *path, struct pinfold_error *why)
{
	const char *within = pinfold_path_within(path, guards->workspace_path);

	if (within && *within)
		return pinfold_folder_entry_open(entry, guards->workspace, within, why);
	return pinfold_folder_entry_open(entry, guards->root, path, why);
}

/* Makes sure that the path led to the folder and the file that the kernel asked about. */
static int confirm_target(const struct inquiry *inquiry, struct pinfold_error *why)
{
	const struct pinfold_record *record = &inquiry->question->record;
	const struct pinfold_folder_entry *target = &inquiry->attempt.target;

	if (target->folder_status.st_ino != record->parent_inode ||
	    target->status.st_ino != record->inode)
		return pinfold_error_set(why, "%s was moved or replaced during the check",
					 target->name);
	return 0;
}

static int read_target(const struct pinfold_guards *guards, struct inquiry *inquiry,
		       struct pinfold_error *why)
{
	struct pinfold_guard_attempt *attempt = &inquiry->attempt;

	if (pinfold_folder_entry_read(&attempt->target, inquiry->traits.size_max,
				      &attempt->change.before, why) ||
	    confirm_target(inquiry, why))
		return -1;
	attempt->made = pinfold_made_has_file(&guards->made, &attempt->target);
	return 0;
}

static int read_source(const struct pinfold_guards *guards, struct inquiry *inquiry,
		       struct pinfold_error *why)
{
	struct pinfold_folder_entry *source = &inquiry->source;

	if (open_entry(guards, source, inquiry->question->source, why) ||
	    pinfold_folder_entry_read(source, inquiry->traits.size_max,
				      &inquiry->attempt.change.after, why))
		return -1;
	if (!source->status.st_ino ||
	    source->folder_status.st_dev != inquiry->attempt.target.folder_status.st_dev)
		return pinfold_error_set(why, "%s was moved during the check", source->name);

	/* It could be a hard link to a denied file, and the copy would be readable. */
	if (source->status.st_nlink > 1)
		return pinfold_error_set(why, "%s has a second name; save to a new file",
					 source->name);
	return 0;
}

/* Only JSON may arrive by a hard link, as Claude Code's first ~/.claude.json does. */
static bool may_be_linked(const struct pinfold_rulebook *book, const char *path)
{
	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->kind == PINFOLD_RULE_GUARD &&
		    book->rules[i]->format != PINFOLD_GUARD_JSON &&
		    pinfold_rule_matches(book->rules[i], path))
			return false;
	return true;
}

static int judge_save(struct pinfold_guards *guards, struct inquiry *inquiry,
		      struct pinfold_error *why)
{
	const struct pinfold_record *record = &inquiry->question->record;
	struct pinfold_guard_attempt *attempt = &inquiry->attempt;

	if (record->op == PINFOLD_OP_LINK &&
	    !may_be_linked(attempt->change.book, attempt->change.path))
		return pinfold_error_set(why, "a link would give it a second name; use rename");
	if (read_target(guards, inquiry, why) || read_source(guards, inquiry, why) ||
	    pinfold_guard_check_json(&attempt->change, why) ||
	    pinfold_git_guard_save(guards->git, attempt, why))
		return -1;
	pinfold_keeper_expect(guards->keeper, inquiry->question->source);
	return pinfold_sealer_replace(&guards->sealer, record, attempt, &inquiry->source,
				      !inquiry->traits.unsynced, why);
}

/* To delete a file is judged like saving it empty. */
static int judge_delete(struct pinfold_guards *guards, struct inquiry *inquiry,
			struct pinfold_error *why)
{
	struct pinfold_guard_attempt *attempt = &inquiry->attempt;

	if (inquiry->traits.deleted_unread)
		return pinfold_git_guard_delete(guards->git, attempt, why);
	if (read_target(guards, inquiry, why))
		return -1;
	if (!attempt->made && !inquiry->traits.anyone_deletes)
		return pinfold_error_set(why, "this run didn't make it; delete it outside Pinfold");
	attempt->change.after.data = pinfold_strdup("");
	if (pinfold_guard_check_json(&attempt->change, why))
		return -1;
	return pinfold_git_guard_delete(guards->git, attempt, why);
}

static int judge_create(struct pinfold_guards *guards, struct pinfold_guard_attempt *attempt,
			struct pinfold_error *why)
{
	switch (pinfold_git_guard_create(guards->git, attempt, why)) {
	case PINFOLD_GIT_CREATION_ALLOW:
		return 0;
	case PINFOLD_GIT_CREATION_DRAFT:
		/* The restarted call opens the draft, so it never gets this refusal. */
		if (!pinfold_drafts_add(guards->drafts, &attempt->target, attempt->change.path,
					why))
			pinfold_error_set(why, "it exists by now");
		return -1;
	case PINFOLD_GIT_CREATION_BLOCKER:
		return pinfold_drafts_expect(guards->drafts, &attempt->target, attempt->change.path,
					     why);
	default:
		return -1;
	}
}

/* If a refusal leaves @why empty, the user is shown the rule's own reason. */
static int judge(struct pinfold_guards *guards, const struct pinfold_event *question,
		 struct pinfold_error *why)
{
	const struct pinfold_rulebook *book = &guards->generation->book;
	bool is_folder = question->record.flags & PINFOLD_RECORD_DIRECTORY;
	char *path __free = pinfold_format("%s%s", question->target, is_folder ? "/" : "");
	struct inquiry inquiry __cleanup(end_inquiry) = {
		.question = question,
		.source = PINFOLD_FOLDER_ENTRY_INIT,
	};
	struct pinfold_guard_attempt *attempt = &inquiry.attempt;

	*attempt = (struct pinfold_guard_attempt){
		.rule = pinfold_rulebook_find(book, PINFOLD_RULE_GUARD, path),
		.target = PINFOLD_FOLDER_ENTRY_INIT,
		.change = { .path = path,
			    .workspace = guards->workspace_path,
			    .book = book,
			    .secrets = guards->secrets,
			    .root = guards->root },
		.enforced = guards->generation->policy.mode != PINFOLD_MODE_MONITOR,
	};

	/* Do pending replacements first. Later, one could overwrite the file that is let in now. */
	pinfold_links_replace(guards->sealer.links);
	pinfold_drafts_settle(guards->drafts);
	if (open_entry(guards, &attempt->target, question->target, why) ||
	    pinfold_folder_entry_stat(&attempt->target, why) || confirm_target(&inquiry, why))
		return -1;

	if (question->record.op == PINFOLD_OP_SYMLINK)
		return pinfold_git_guard_allows_symlink(guards->git, attempt, question->text) ? 0 :
												-1;
	if (!attempt->rule)
		return pinfold_error_set(why, "the policy changed during the check");
	inquiry.traits = attempt->rule->format == PINFOLD_GUARD_JSON ?
				 pinfold_guard_json_traits :
				 pinfold_git_guard_traits(attempt);
	if (question->record.op == PINFOLD_OP_DELETE)
		return judge_delete(guards, &inquiry, why);
	if (question->record.op == PINFOLD_OP_CREATE)
		return judge_create(guards, attempt, why);
	return judge_save(guards, &inquiry, why);
}

void pinfold_guards_answer(struct pinfold_guards *guards, const struct pinfold_event *question)
{
	struct pinfold_error why = {}, err;
	bool refused = judge(guards, question, &why);

	/* This fails only if the question has timed out, and then the kernel has refused already. */
	why.text[PINFOLD_REASON_MAX] = '\0';
	pinfold_kernel_answer(guards->sealer.kernel, guards->sealer.label_id, question->record.seq,
			      refused ? PINFOLD_VERDICT_DENY : PINFOLD_VERDICT_ALLOW,
			      refused && why.text[0] ? why.text : NULL, &err);
}

/* Uses the table, because the rulebook is too slow for every entry of an index. */
static unsigned int rights_of(void *data, const char *path)
{
	struct pinfold_guards *guards = data;

	return pinfold_predict_rights(&guards->generation->dfa, path);
}

struct pinfold_guards *pinfold_guards_new(struct event_base *loop, struct pinfold_kernel *kernel,
					  uint64_t label_id, const struct pinfold_context *context,
					  const struct pinfold_generation *generation,
					  const struct pinfold_strv *secrets,
					  struct pinfold_keeper *keeper, struct pinfold_error *err)
{
	struct pinfold_guards *guards = pinfold_alloc(1, sizeof(*guards));

	guards->generation = generation;
	guards->secrets = secrets;
	guards->keeper = keeper;
	guards->sealer = (struct pinfold_sealer){
		.kernel = kernel,
		.label_id = label_id,
		.made = &guards->made,
		.links = pinfold_links_new(loop),
		.open_copies.anchors = context->anchors,
	};
	guards->drafts = pinfold_drafts_new(loop, kernel, label_id, &generation->book, keeper);
	guards->root = open("/", O_PATH | O_CLOEXEC);
	guards->git = pinfold_git_guard_new(&context->facts, guards->root, &guards->made,
					    (struct pinfold_rights_source){ rights_of, guards });
	guards->workspace_path = pinfold_facts_get(&context->facts, PINFOLD_FACT_WORKSPACE);
	guards->workspace = pinfold_path_open(guards->root, guards->workspace_path, O_PATH);
	if (guards->workspace >= 0)
		return guards;
	pinfold_error_errno(err, "can't open the workspace");
	pinfold_guards_free(guards);
	return NULL;
}

void pinfold_guards_finish(struct pinfold_guards *guards)
{
	pinfold_drafts_finish(guards->drafts);
}

void pinfold_guards_conclude(struct pinfold_guards *guards, struct pinfold_git_findings *findings)
{
	pinfold_drafts_conclude(guards->drafts);
	pinfold_git_guard_findings(guards->git, findings);
}

void pinfold_guards_free(struct pinfold_guards *guards)
{
	pinfold_links_free(guards->sealer.links);
	pinfold_drafts_free(guards->drafts);
	pinfold_git_guard_free(guards->git);
	pinfold_made_clear(&guards->made);
	pinfold_open_copies_close(&guards->sealer.open_copies);
	pinfold_closep(&guards->workspace);
	pinfold_closep(&guards->root);
	free(guards);
}
