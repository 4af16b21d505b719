// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/guards.h"

#include "git/check.h"
#include "guard/json.h"
#include "kernel/questions.h"
#include "supervisor/seal.h"
#include "util/alloc.h"

struct pinfold_guards {
	struct pinfold_guards_config config;
	struct pinfold_sealer sealer;
};

/* One question, while it is being judged. */
struct hearing {
	const struct pinfold_event *question;
	struct pinfold_inquiry inquiry;
	struct pinfold_folder_entry source;
};

static void end_hearing(struct hearing *hearing)
{
	free(hearing->inquiry.attempt.change.before.data);
	free(hearing->inquiry.attempt.change.after.data);
	pinfold_inquiry_end(&hearing->inquiry);
	pinfold_folder_entry_close(&hearing->source);
}

/* Makes sure that the path led to the folder and the file that the kernel asked about. */
static int confirm_target(const struct hearing *hearing, struct pinfold_error *why)
{
	const struct pinfold_record *record = &hearing->question->record;
	const struct pinfold_folder_entry *target = &hearing->inquiry.attempt.target;

	if (target->folder_status.st_ino != record->parent_inode ||
	    target->status.st_ino != record->inode)
		return pinfold_error_set(why, "%s was moved or replaced during the check",
					 target->name);
	return 0;
}

static int read_target(const struct pinfold_guards *guards, struct hearing *hearing,
		       struct pinfold_error *why)
{
	struct pinfold_guard_attempt *attempt = &hearing->inquiry.attempt;

	if (pinfold_folder_entry_read(&attempt->target, hearing->inquiry.traits.size_max,
				      &attempt->change.before, why) ||
	    confirm_target(hearing, why))
		return -1;
	attempt->made = pinfold_made_has_file(&guards->config.checker->made, &attempt->target);
	return 0;
}

static int read_source(const struct pinfold_guards *guards, struct hearing *hearing,
		       struct pinfold_error *why)
{
	struct pinfold_guard_attempt *attempt = &hearing->inquiry.attempt;
	struct pinfold_folder_entry *source = &hearing->source;

	if (pinfold_checker_open(guards->config.checker, source, hearing->question->source, why) ||
	    pinfold_folder_entry_read(source, hearing->inquiry.traits.size_max,
				      &attempt->change.after, why))
		return -1;
	if (!source->status.st_ino ||
	    source->folder_status.st_dev != attempt->target.folder_status.st_dev)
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

/*
 * A hook manager sets core.hooksPath. To hold the whole file for that would stop git outside, so
 * the old content is saved again, and the setting waits for review.
 */
static bool defer_hooks(struct pinfold_guards *guards, struct hearing *hearing)
{
	struct pinfold_guard_attempt *attempt = &hearing->inquiry.attempt;
	struct pinfold_guard_change *change = &attempt->change;
	char *value __free = NULL;

	if (attempt->rule->format != PINFOLD_GUARD_GIT_CONFIG || !attempt->enforced)
		return false;
	value = pinfold_git_config_sole_change(change, "core.hookspath");
	if (!value || !pinfold_holds_defer_hooks(guards->config.holds, hearing->question, value))
		return false;
	free(change->after.data);
	change->after = (struct pinfold_content){ pinfold_strdup(change->before.data),
						  strlen(change->before.data) };
	return change->after.size == change->before.size;
}

static int judge_save(struct pinfold_guards *guards, struct hearing *hearing,
		      struct pinfold_error *why)
{
	const struct pinfold_record *record = &hearing->question->record;
	struct pinfold_guard_attempt *attempt = &hearing->inquiry.attempt;

	if (record->op == PINFOLD_OP_LINK &&
	    !may_be_linked(attempt->change.book, attempt->change.path))
		return pinfold_error_set(why, "a link would give it a second name; use rename");
	if (read_target(guards, hearing, why) || read_source(guards, hearing, why) ||
	    (pinfold_inquiry_check(&hearing->inquiry, guards->config.checker, why) &&
	     !defer_hooks(guards, hearing)))
		return -1;
	pinfold_keeper_expect(guards->config.keeper, hearing->question->source);
	return pinfold_sealer_replace(&guards->sealer, record, attempt, &hearing->source,
				      !hearing->inquiry.traits.unsynced, why);
}

/* To delete a file is judged like saving it empty. */
static int judge_delete(struct pinfold_guards *guards, struct hearing *hearing,
			struct pinfold_error *why)
{
	struct pinfold_guard_attempt *attempt = &hearing->inquiry.attempt;
	struct pinfold_git_guard *git = guards->config.checker->git;

	if (pinfold_git_guard_may_prune(git, attempt))
		return 0;
	if (hearing->inquiry.traits.deleted_unread)
		return pinfold_git_guard_delete(git, attempt, why);
	if (read_target(guards, hearing, why))
		return -1;
	if (!attempt->made && !hearing->inquiry.traits.anyone_deletes)
		return pinfold_error_set(why, "this run didn't make it; delete it outside Pinfold");
	attempt->change.after.data = pinfold_strdup("");
	if (pinfold_guard_check_json(&attempt->change, why))
		return -1;
	return pinfold_git_guard_delete(git, attempt, why);
}

/* If a refusal leaves @why empty, the user is shown the rule's own reason. */
static int judge(struct pinfold_guards *guards, const struct pinfold_event *question,
		 struct pinfold_error *why)
{
	struct hearing hearing __cleanup(end_hearing) = {
		.question = question,
		.source = PINFOLD_FOLDER_ENTRY_INIT,
	};

	if (pinfold_inquiry_begin(&hearing.inquiry, guards->config.checker, question->target,
				  question->record.flags & PINFOLD_RECORD_DIRECTORY, why) ||
	    confirm_target(&hearing, why))
		return -1;
	if (!hearing.inquiry.attempt.rule)
		return pinfold_error_set(why, "the policy changed during the check");
	if (question->record.op == PINFOLD_OP_DELETE)
		return judge_delete(guards, &hearing, why);
	return judge_save(guards, &hearing, why);
}

void pinfold_guards_answer(struct pinfold_guards *guards, const struct pinfold_event *question)
{
	struct pinfold_holds *holds = guards->config.holds;
	struct pinfold_error why = {}, err;
	bool refused;

	/* Do pending replacements first. Later, one could overwrite the file that is let in now. */
	pinfold_links_replace(guards->sealer.links);
	/* A check against content that waits would let that content in. */
	refused = pinfold_holds_prepare_guard(holds, question) || judge(guards, question, &why);
	/* The restarted call then asks another question, and never gets this refusal. */
	if (refused)
		pinfold_holds_divert(holds, question);

	/* This fails only if the question has timed out, and then the kernel has refused already. */
	why.text[PINFOLD_REASON_MAX] = '\0';
	pinfold_kernel_answer(guards->sealer.kernel, guards->sealer.label_id, question->record.seq,
			      refused ? PINFOLD_VERDICT_DENY : PINFOLD_VERDICT_ALLOW,
			      refused && why.text[0] ? why.text : NULL, &err);
}

struct pinfold_guards *pinfold_guards_new(const struct pinfold_guards_config *config)
{
	struct pinfold_guards *guards = pinfold_alloc(1, sizeof(*guards));

	guards->config = *config;
	guards->sealer = (struct pinfold_sealer){
		.kernel = config->kernel,
		.label_id = config->label_id,
		.made = &config->checker->made,
		.links = pinfold_links_new(config->loop),
		.open_copies.anchors = config->anchors,
	};
	return guards;
}

void pinfold_guards_free(struct pinfold_guards *guards)
{
	pinfold_links_free(guards->sealer.links);
	pinfold_open_copies_close(&guards->sealer.open_copies);
	free(guards);
}
