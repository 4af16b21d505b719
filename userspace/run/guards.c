// SPDX-License-Identifier: GPL-2.0-only
/*
 * The label can still write to the file that it offers. So the checker reads it
 * once, and puts a sealed copy of those bytes at the source name: the kernel
 * lets the rename or link go ahead with that inode and no other.
 */
#include "run/guards.h"

#include "guard/slot.h"
#include "run/links.h"
#include "run/shown.h"
#include "site/lookup.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define CREATED_MAX 65536
#define REMOTES_MAX 8

struct pinfold_guards {
	const struct pinfold_run *run;
	int root;
	int workspace; /* the kernel keeps its first name, should the user rename it */
	json_t *created; /* place -> the last two versions of a file that the label made there */
	struct pinfold_links *links;
	struct pinfold_strv local_remotes; /* the files that were given one */
};

struct inquiry {
	const struct pinfold_event *question;
	struct pinfold_slot target;
	struct pinfold_slot source;
	struct pinfold_change change;
	bool created;
};

static void end_inquiry(struct inquiry *inquiry)
{
	pinfold_slot_close(&inquiry->target);
	pinfold_slot_close(&inquiry->source);
	free(inquiry->change.before.data);
	free(inquiry->change.after.data);
}

static const char *workspace_of(const struct pinfold_guards *guards)
{
	return pinfold_site_get(&guards->run->setup.site, PINFOLD_FACT_WORKSPACE);
}

static int open_slot(const struct pinfold_guards *guards, struct pinfold_slot *slot,
		     const char *path, struct pinfold_error *why)
{
	const char *within = pinfold_path_within(path, workspace_of(guards));

	if (within && *within)
		return pinfold_slot_open(slot, guards->workspace, within, why);
	return pinfold_slot_open(slot, guards->root, path, why);
}

static char *place_of(const struct pinfold_slot *slot)
{
	return pinfold_format("%ju %ju %s", (uintmax_t)slot->folder_status.st_dev,
			      (uintmax_t)slot->folder_status.st_ino, slot->name);
}

/* Inode numbers are used again, and whatever the user saves is no longer the label's. */
static json_t *version_of(const struct stat *status)
{
	return json_sprintf("%ju %jd.%ld", (uintmax_t)status->st_ino,
			    (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

static bool was_created(const struct pinfold_guards *guards, const struct pinfold_slot *slot)
{
	char *place __free = place_of(slot);
	const json_t *versions = json_object_get(guards->created, place);
	json_auto_t *version = version_of(&slot->status);

	return !slot->status.st_ino || json_equal(version, json_array_get(versions, 0)) ||
	       json_equal(version, json_array_get(versions, 1));
}

/* Either may be the one that stays: the call can yet fail, and a link gives way to its twin. */
static void note_created(struct pinfold_guards *guards, const struct pinfold_slot *slot,
			 const struct stat *one, const struct stat *other)
{
	char *place __free = place_of(slot);

	if (json_object_size(guards->created) == CREATED_MAX)
		json_object_del(guards->created,
				json_object_iter_key(json_object_iter(guards->created)));
	json_object_set_new_nocheck(guards->created, place,
				    json_pack("[oo]", version_of(one), version_of(other)));
}

static bool guards_path(const struct pinfold_rule *rule, const char *path)
{
	return rule->kind == PINFOLD_RULE_GUARD && pinfold_rule_matches(rule, path);
}

static int read_target(const struct pinfold_guards *guards, struct inquiry *inquiry, size_t limit,
		       struct pinfold_error *why)
{
	const struct pinfold_record *record = &inquiry->question->record;
	struct pinfold_slot *target = &inquiry->target;

	if (open_slot(guards, target, inquiry->question->target, why) ||
	    pinfold_slot_read(target, limit, &inquiry->change.before, why))
		return -1;
	if (target->folder_status.st_ino != record->parent_inode ||
	    target->status.st_ino != record->inode)
		return pinfold_error_set(why, "%s was moved or replaced during the check",
					 target->name);
	inquiry->created = was_created(guards, target);
	inquiry->change.own_repository = inquiry->created && !strcmp(target->name, "config");
	return 0;
}

static int read_source(const struct pinfold_guards *guards, struct inquiry *inquiry, size_t limit,
		       struct pinfold_error *why)
{
	struct pinfold_slot *source = &inquiry->source;

	if (open_slot(guards, source, inquiry->question->source, why) ||
	    pinfold_slot_read(source, limit, &inquiry->change.after, why))
		return -1;
	if (!source->status.st_ino ||
	    source->folder_status.st_dev != inquiry->target.folder_status.st_dev)
		return pinfold_error_set(why, "%s was moved during the check", source->name);

	/* It could be a hard link to a denied file, and the copy would be readable. */
	if (source->status.st_nlink > 1)
		return pinfold_error_set(why, "%s has a second name; save to a new file",
					 source->name);
	return 0;
}

static int check_content(const struct pinfold_guards *guards, struct inquiry *inquiry,
			 struct pinfold_error *why)
{
	const struct pinfold_rulebook *book = &guards->run->setup.book;

	for (size_t i = 0; i < book->count; i++)
		if (guards_path(book->rules[i], inquiry->question->target) &&
		    pinfold_guard_check(book->rules[i], &inquiry->change, why))
			return -1;
	return 0;
}

/* Other users get no leave to write that they didn't have. */
static mode_t mode_for(const struct inquiry *inquiry)
{
	const struct stat *old = &inquiry->target.status;
	mode_t barred = old->st_ino ? ~old->st_mode & 0022 : 0002;

	return inquiry->source.status.st_mode & ACCESSPERMS & ~barred;
}

static int make_copy(const struct inquiry *inquiry, struct stat *status, struct pinfold_error *why)
{
	int draft __close = pinfold_slot_draft(&inquiry->source, &inquiry->change.after,
					       mode_for(inquiry), why);

	if (draft >= 0 && fstat(draft, status))
		return pinfold_error_errno(why, "the checker can't examine its copy");
	return pinfold_take_fd(&draft);
}

static int seal_copy(struct pinfold_guards *guards, struct inquiry *inquiry,
		     struct pinfold_error *why)
{
	const struct pinfold_record *record = &inquiry->question->record;
	struct stat sealed, other = inquiry->target.status;
	int draft __close = make_copy(inquiry, &sealed, why);
	int twin __close = -1;

	if (draft < 0 || pinfold_kernel_seal(guards->run->kernel, guards->run->label.id,
					     record->seq, draft, why))
		return -1;
	if (record->op == PINFOLD_OP_LINK) {
		twin = make_copy(inquiry, &other, why);
		if (twin < 0)
			return -1;
	}
	if (inquiry->created)
		note_created(guards, &inquiry->target, &sealed, &other);
	if (twin >= 0 && pinfold_links_expect(guards->links, &inquiry->target, draft, &twin, why))
		return -1;
	return pinfold_slot_replace(&inquiry->source, draft, why);
}

/* Claude Code makes its first ~/.claude.json with a link. Git always renames. */
static bool may_be_linked(const struct pinfold_rulebook *book, const char *path)
{
	for (size_t i = 0; i < book->count; i++)
		if (guards_path(book->rules[i], path) &&
		    book->rules[i]->format != PINFOLD_GUARD_JSON)
			return false;
	return true;
}

static int judge(struct pinfold_guards *guards, const struct pinfold_event *question,
		 struct pinfold_error *why)
{
	const struct pinfold_rule *rule = pinfold_rulebook_find(&guards->run->setup.book,
								PINFOLD_RULE_GUARD,
								question->target);
	struct inquiry inquiry __cleanup(end_inquiry) = {
		.question = question,
		.target = PINFOLD_SLOT_INIT,
		.source = PINFOLD_SLOT_INIT,
		.change.workspace = workspace_of(guards),
		.change.secrets = &guards->run->secrets,
	};

	if (!rule)
		return pinfold_error_set(why, "the policy changed during the check");
	if (question->record.op == PINFOLD_OP_LINK &&
	    !may_be_linked(&guards->run->setup.book, question->target))
		return pinfold_error_set(why, "a link would give it a second name; use rename");

	/* First, or a twin could take the place of what this question lets in. */
	pinfold_links_part(guards->links);
	if (read_target(guards, &inquiry, pinfold_guard_limit(rule), why))
		return -1;

	if (question->record.op == PINFOLD_OP_DELETE) {
		/* The user may leave a rebase for the agent to finish. */
		if (!inquiry.created && rule->format != PINFOLD_GUARD_GIT_REBASE)
			return pinfold_error_set(
				why, "this run didn't make it; delete it outside Pinfold");
		inquiry.change.after.data = pinfold_strdup("");
		return check_content(guards, &inquiry, why);
	}

	if (read_source(guards, &inquiry, pinfold_guard_limit(rule), why) ||
	    check_content(guards, &inquiry, why) || seal_copy(guards, &inquiry, why))
		return -1;
	if (inquiry.change.adds_local_remote && guards->local_remotes.count < REMOTES_MAX)
		pinfold_strv_add_unique(&guards->local_remotes, question->target);
	return 0;
}

void pinfold_guards_answer(struct pinfold_guards *guards, const struct pinfold_event *question)
{
	struct pinfold_error why = {}, err;
	bool refused = judge(guards, question, &why);

	/* If the question has lapsed, the kernel has refused already. */
	why.text[PINFOLD_REASON_MAX] = '\0';
	pinfold_kernel_answer(guards->run->kernel, guards->run->label.id, question->record.seq,
			      refused ? PINFOLD_VERDICT_DENY : PINFOLD_VERDICT_ALLOW,
			      refused ? why.text : NULL, &err);
}

struct pinfold_guards *pinfold_guards_new(const struct pinfold_run *run, struct pinfold_error *err)
{
	struct pinfold_guards *guards = pinfold_alloc(1, sizeof(*guards));

	guards->run = run;
	guards->created = pinfold_must(json_object());
	guards->links = pinfold_links_new(run->loop);
	guards->root = open("/", O_PATH | O_CLOEXEC);
	guards->workspace = pinfold_path_open(guards->root, workspace_of(guards), O_PATH);
	if (guards->workspace >= 0)
		return guards;
	pinfold_error_errno(err, "can't open the workspace");
	pinfold_guards_free(guards);
	return NULL;
}

void pinfold_guards_free(struct pinfold_guards *guards)
{
	pinfold_links_free(guards->links);
	pinfold_strv_for_each(path, &guards->local_remotes) {
		char *shown __free = pinfold_shown_path(&guards->run->setup.site, path);

		pinfold_warn("%s was given a remote on this machine: a push runs the hooks there",
			     shown);
	}

	pinfold_strv_clear(&guards->local_remotes);
	json_decref(guards->created);
	pinfold_closep(&guards->workspace);
	pinfold_closep(&guards->root);
	free(guards);
}
