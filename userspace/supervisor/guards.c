// SPDX-License-Identifier: GPL-2.0-only
/*
 * The label can still write to the file that it offers. So the checker reads it
 * once, and puts a sealed copy of those bytes at the source name: the kernel
 * lets the rename or link go ahead with that inode and no other.
 */
#include "supervisor/guards.h"

#include <fnmatch.h>

#include "guard/folder_entry.h"
#include "supervisor/drafts.h"
#include "supervisor/links.h"
#include "guard/made.h"
#include "git/rehashed.h"
#include "git/remotes.h"
#include "git/stale.h"
#include "survey/anchors.h"
#include "util/lookup.h"
#include "git/repository.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

struct pinfold_guards {
	const struct pinfold_run *run;
	int root;
	int workspace; /* the kernel keeps its first name, should the user rename it */
	struct pinfold_made made;
	struct pinfold_links *links;
	struct pinfold_drafts *drafts;
	struct pinfold_rehashed rehashed;
	struct pinfold_remotes remotes;
	struct pinfold_stale stale;
	int held[PINFOLD_QUESTIONS_MAX]; /* the latest copies on 9p */
	size_t held_count;
};

struct inquiry {
	const struct pinfold_event *question;
	const struct pinfold_rule *rule; /* the first guard of the target, if it has one */
	enum pinfold_git_file_kind kind;
	struct pinfold_folder_entry target;
	struct pinfold_folder_entry source;
	struct pinfold_change change;
	bool created;
};

static void end_inquiry(struct inquiry *inquiry)
{
	pinfold_folder_entry_close(&inquiry->target);
	pinfold_folder_entry_close(&inquiry->source);
	free(inquiry->change.before.data);
	free(inquiry->change.after.data);
	pinfold_change_clear_results(&inquiry->change);
}

/* In monitor mode, a refusal is only recorded, and the supervisor must change no content. */
static bool is_enforced(const struct pinfold_guards *guards)
{
	return guards->run->setup.generation.policy.mode != PINFOLD_MODE_MONITOR;
}

static const char *workspace_of(const struct pinfold_guards *guards)
{
	return pinfold_facts_get(&guards->run->setup.context.facts, PINFOLD_FACT_WORKSPACE);
}

static int open_slot(const struct pinfold_guards *guards, struct pinfold_folder_entry *entry,
		     const char *path, struct pinfold_error *why)
{
	const char *within = pinfold_path_within(path, workspace_of(guards));

	if (within && *within)
		return pinfold_folder_entry_open(entry, guards->workspace, within, why);
	return pinfold_folder_entry_open(entry, guards->root, path, why);
}

static int confirm_target(const struct inquiry *inquiry, struct pinfold_error *why)
{
	const struct pinfold_record *record = &inquiry->question->record;
	const struct pinfold_folder_entry *target = &inquiry->target;

	if (target->folder_status.st_ino != record->parent_inode ||
	    target->status.st_ino != record->inode)
		return pinfold_error_set(why, "%s was moved or replaced during the check",
					 target->name);
	return 0;
}

static bool is_own_repository(const struct pinfold_guards *guards, const struct inquiry *inquiry)
{
	return pinfold_made_has_repository(&guards->made, inquiry->target.folder,
					   inquiry->kind == PINFOLD_GIT_FILE_ALTERNATES ? "../.." :
											  ".");
}

static int read_target(const struct pinfold_guards *guards, struct inquiry *inquiry,
		       struct pinfold_error *why)
{
	struct pinfold_change *change = &inquiry->change;
	struct pinfold_folder_entry *target = &inquiry->target;

	if (pinfold_folder_entry_read(target, pinfold_guard_limit(inquiry->rule, change->path),
				      &change->before, why) ||
	    confirm_target(inquiry, why))
		return -1;
	inquiry->created = pinfold_made_has_file(&guards->made, target);
	change->own_repository = inquiry->rule->format == PINFOLD_GUARD_GIT_STATE ?
					 is_own_repository(guards, inquiry) :
					 inquiry->created && !strcmp(target->name, "config");
	if (inquiry->kind != PINFOLD_GIT_FILE_INDEX)
		return 0;
	change->hash_size = pinfold_repository_hash_size(target->folder);
	return change->hash_size ?
		       0 :
		       pinfold_error_set(why, "the checker can't read git's configuration");
}

static int read_source(const struct pinfold_guards *guards, struct inquiry *inquiry,
		       struct pinfold_error *why)
{
	struct pinfold_folder_entry *source = &inquiry->source;

	if (open_slot(guards, source, inquiry->question->source, why) ||
	    pinfold_folder_entry_read(source,
				      pinfold_guard_limit(inquiry->rule, inquiry->change.path),
				      &inquiry->change.after, why))
		return -1;
	if (!source->status.st_ino ||
	    source->folder_status.st_dev != inquiry->target.folder_status.st_dev)
		return pinfold_error_set(why, "%s was moved during the check", source->name);

	/* It could be a hard link to a denied file, and the copy would be readable. */
	if (source->status.st_nlink > 1)
		return pinfold_error_set(why, "%s has a second name; save to a new file",
					 source->name);

	/* Git would copy each file that it lists, following any link that is there by then. */
	if (inquiry->kind == PINFOLD_GIT_FILE_RERERE && is_enforced(guards))
		inquiry->change.after.size = 0;
	return 0;
}

/* Its owner can read it, and other users can't write it unless they could before. */
static mode_t mode_for(const struct inquiry *inquiry)
{
	const struct stat *old = &inquiry->target.status;
	mode_t barred = old->st_ino ? ~old->st_mode & 0022 : 0002;

	return (inquiry->source.status.st_mode & ACCESSPERMS & ~barred) | 0400;
}

/* 9p gives a file that nothing has open a new inode at each lookup, which would have no seal. */
static void hold_copy(struct pinfold_guards *guards, struct pinfold_copy *copy)
{
	int *entry = &guards->held[guards->held_count % ARRAY_SIZE(guards->held)];

	if (!pinfold_anchors_is_on(guards->run->setup.context.anchors, copy->fd, "9p"))
		return;
	if (guards->held_count++ >= ARRAY_SIZE(guards->held))
		close(*entry);
	*entry = pinfold_take_fd(&copy->fd);
}

static int seal_copy(struct pinfold_guards *guards, struct inquiry *inquiry,
		     struct pinfold_error *why)
{
	const struct pinfold_record *record = &inquiry->question->record;
	const struct pinfold_content *content = &inquiry->change.after;
	struct pinfold_copy copy __copy = PINFOLD_COPY_INIT;
	struct stat other = inquiry->target.status;
	int twin __close = -1;

	if (pinfold_copy_make(&copy, &inquiry->source, content, mode_for(inquiry), why))
		return -1;
	/* The program may have synced its own file. Git doesn't sync its index or HEAD. */
	if (inquiry->kind != PINFOLD_GIT_FILE_INDEX && inquiry->kind != PINFOLD_GIT_FILE_HEAD &&
	    fdatasync(copy.fd))
		return pinfold_error_errno(why, "the checker can't sync its copy");
	if (pinfold_kernel_seal(guards->run->kernel, guards->run->label.id, record->seq, copy.fd,
				why))
		return -1;
	if (record->op == PINFOLD_OP_LINK) {
		twin = pinfold_folder_entry_twin(&inquiry->source, content, mode_for(inquiry), why);
		if (twin < 0)
			return -1;
		if (fstat(twin, &other))
			return pinfold_error_errno(why, "the checker can't examine its copy");
	}
	if (inquiry->created)
		pinfold_made_add_file(&guards->made, &inquiry->target, &copy.status, &other);
	if (twin >= 0 && pinfold_links_expect(guards->links, &inquiry->target, copy.fd, &twin, why))
		return -1;
	hold_copy(guards, &copy);
	return pinfold_copy_place(&copy, why);
}

/* Claude Code makes its first ~/.claude.json with a link. Git always renames. */
static bool may_be_linked(const struct pinfold_rulebook *book, const char *path)
{
	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->kind == PINFOLD_RULE_GUARD &&
		    book->rules[i]->format != PINFOLD_GUARD_JSON &&
		    pinfold_rule_matches(book->rules[i], path))
			return false;
	return true;
}

/* What a change that passed its check means for the repository, and for the summary. */
static int note_effects(struct pinfold_guards *guards, const struct inquiry *inquiry,
			struct pinfold_error *why)
{
	const struct pinfold_folder_entry *target = &inquiry->target;

	if (inquiry->change.changes_hash && is_enforced(guards) &&
	    pinfold_rehashed_add(&guards->rehashed, target, why))
		return -1;
	if (inquiry->rule->format == PINFOLD_GUARD_GIT_CONFIG)
		pinfold_remotes_add(&guards->remotes, target, &inquiry->change,
				    &guards->run->setup.context.facts);
	if (inquiry->kind == PINFOLD_GIT_FILE_HEAD && !target->status.st_ino)
		pinfold_made_add_repository(&guards->made, target->folder);
	if (inquiry->kind == PINFOLD_GIT_FILE_INDEX) {
		char *git_dir __free = pinfold_path_parent(inquiry->change.path);

		pinfold_stale_add(&guards->stale, git_dir);
	}
	return 0;
}

static int judge_save(struct pinfold_guards *guards, struct inquiry *inquiry,
		      struct pinfold_error *why)
{
	if (inquiry->question->record.op == PINFOLD_OP_LINK &&
	    !may_be_linked(inquiry->change.book, inquiry->change.path))
		return pinfold_error_set(why, "a link would give it a second name; use rename");
	if (read_target(guards, inquiry, why) || read_source(guards, inquiry, why) ||
	    pinfold_guard_check_all(&inquiry->change, why) || note_effects(guards, inquiry, why))
		return -1;
	return seal_copy(guards, inquiry, why);
}

static bool has_entry(int folder, const char *name)
{
	return !faccessat(folder, name, F_OK, AT_SYMLINK_NOFOLLOW) || errno != ENOENT;
}

/* A folder of logs has a HEAD and refs too. */
static bool is_needed(const struct inquiry *inquiry)
{
	int folder = inquiry->target.folder;

	if (inquiry->kind != PINFOLD_GIT_FILE_HEAD && !S_ISDIR(inquiry->target.status.st_mode))
		return inquiry->kind == PINFOLD_GIT_FILE_ALTERNATES;
	return has_entry(folder, "commondir") ||
	       (has_entry(folder, "objects") && has_entry(folder, "refs"));
}

static int judge_delete(struct pinfold_guards *guards, struct inquiry *inquiry,
			struct pinfold_error *why)
{
	enum pinfold_guard_format format = inquiry->rule->format;

	if (format == PINFOLD_GUARD_GIT_STATE) {
		if (is_needed(inquiry) && !is_own_repository(guards, inquiry))
			return pinfold_error_set(
				why,
				"its repository needs it, and this run didn't make that; delete it outside Pinfold");
		return note_effects(guards, inquiry, why);
	}

	if (read_target(guards, inquiry, why))
		return -1;
	/* The user may leave a rebase for the agent to finish. */
	if (!inquiry->created && format != PINFOLD_GUARD_GIT_REBASE)
		return pinfold_error_set(why, "this run didn't make it; delete it outside Pinfold");
	inquiry->change.after.data = pinfold_strdup("");
	if (pinfold_guard_check_all(&inquiry->change, why))
		return -1;
	return note_effects(guards, inquiry, why);
}

static int judge_create(struct pinfold_guards *guards, struct inquiry *inquiry,
			struct pinfold_error *why)
{
	switch (inquiry->kind) {
	case PINFOLD_GIT_FILE_HEAD:
		/* `git clone` begins so. Whatever it holds, it can spoil only a new repository. */
		return note_effects(guards, inquiry, why);
	case PINFOLD_GIT_FILE_IN_PLACE:
		if (!is_enforced(guards))
			return 0;
		/* The restarted call finds the draft, and never hears this answer. */
		if (!pinfold_drafts_add(guards->drafts, &inquiry->target, inquiry->change.path,
					why))
			pinfold_error_set(why, "it exists by now");
		return -1;
	default:
		return pinfold_error_set(
			why,
			"a write in place can't be checked; write a new file and rename it to this name");
	}
}

/* `git init` tries one, and if that fails it checks out every link as a plain file. */
static bool is_git_probe(const struct pinfold_guards *guards, const struct inquiry *inquiry)
{
	return !inquiry->rule && !strcmp(inquiry->question->text, "testing") &&
	       !fnmatch("t??????", inquiry->target.name, 0) && is_own_repository(guards, inquiry);
}

/* The rule that guards a HEAD anywhere guards `objects` only in the git folders that it knows. */
static bool is_stray_head(const struct inquiry *inquiry)
{
	char *folder __free = pinfold_path_parent(inquiry->change.path);
	char *objects __free = pinfold_format("%s/objects/", folder);

	return inquiry->kind == PINFOLD_GIT_FILE_HEAD &&
	       !pinfold_rulebook_find(inquiry->change.book, PINFOLD_RULE_GUARD, objects);
}

/* With no text in @why, the rule's own reason stands. */
static int judge(struct pinfold_guards *guards, const struct pinfold_event *question,
		 struct pinfold_error *why)
{
	const struct pinfold_rulebook *book = &guards->run->setup.generation.book;
	char *path __free = pinfold_format("%s%s", question->target,
					   question->record.flags & PINFOLD_RECORD_DIRECTORY ? "/" :
											       "");
	struct inquiry inquiry __cleanup(end_inquiry) = {
		.question = question,
		.rule = pinfold_rulebook_find(book, PINFOLD_RULE_GUARD, path),
		.target = PINFOLD_FOLDER_ENTRY_INIT,
		.source = PINFOLD_FOLDER_ENTRY_INIT,
		.change = { .path = path,
			    .workspace = workspace_of(guards),
			    .book = book,
			    .secrets = &guards->run->secrets,
			    .root = guards->root },
	};
	const struct pinfold_git_file *file;

	/* First, or one of these could take the place of what this question lets in. */
	pinfold_links_part(guards->links);
	pinfold_drafts_settle(guards->drafts);
	if (open_slot(guards, &inquiry.target, question->target, why) ||
	    pinfold_folder_entry_stat(&inquiry.target, why) || confirm_target(&inquiry, why))
		return -1;

	if (question->record.op == PINFOLD_OP_SYMLINK)
		return is_git_probe(guards, &inquiry) ? 0 : -1;
	if (!inquiry.rule)
		return pinfold_error_set(why, "the policy changed during the check");
	file = pinfold_git_file_find(inquiry.rule, path);
	inquiry.kind = file ? file->kind : PINFOLD_GIT_FILE_OTHER;

	if (question->record.op == PINFOLD_OP_DELETE)
		return judge_delete(guards, &inquiry, why);
	if (is_stray_head(&inquiry))
		return pinfold_error_set(
			why,
			"it would make a repository whose hooks and settings no rule covers; give a bare one a name that ends in .git");
	if (question->record.op == PINFOLD_OP_CREATE)
		return judge_create(guards, &inquiry, why);
	return judge_save(guards, &inquiry, why);
}

void pinfold_guards_answer(struct pinfold_guards *guards, const struct pinfold_event *question)
{
	struct pinfold_error why = {}, err;
	bool refused = judge(guards, question, &why);

	/* If the question has lapsed, the kernel has refused already. */
	why.text[PINFOLD_REASON_MAX] = '\0';
	pinfold_kernel_answer(guards->run->kernel, guards->run->label.id, question->record.seq,
			      refused ? PINFOLD_VERDICT_DENY : PINFOLD_VERDICT_ALLOW,
			      refused && why.text[0] ? why.text : NULL, &err);
}

struct pinfold_guards *pinfold_guards_new(const struct pinfold_run *run, struct pinfold_error *err)
{
	struct pinfold_guards *guards = pinfold_alloc(1, sizeof(*guards));

	guards->run = run;
	guards->stale.setup = &run->setup;
	guards->drafts = pinfold_drafts_new(run);
	guards->links = pinfold_links_new(run->loop);
	guards->root = open("/", O_PATH | O_CLOEXEC);
	guards->workspace = pinfold_path_open(guards->root, workspace_of(guards), O_PATH);
	if (guards->workspace >= 0)
		return guards;
	pinfold_error_errno(err, "can't open the workspace");
	pinfold_guards_free(guards);
	return NULL;
}

void pinfold_guards_finish(struct pinfold_guards *guards)
{
	pinfold_drafts_settle_all(guards->drafts);
}

void pinfold_guards_print(const struct pinfold_guards *guards)
{
	pinfold_stale_print(&guards->stale);
	pinfold_remotes_print(&guards->remotes, &guards->run->setup.context.facts);
}

void pinfold_guards_free(struct pinfold_guards *guards)
{
	pinfold_links_free(guards->links);
	free(guards->drafts);
	pinfold_rehashed_finish(&guards->rehashed);
	pinfold_remotes_clear(&guards->remotes);
	pinfold_stale_clear(&guards->stale);
	pinfold_made_clear(&guards->made);
	for (size_t i = 0; i < guards->held_count && i < ARRAY_SIZE(guards->held); i++)
		close(guards->held[i]);
	pinfold_closep(&guards->workspace);
	pinfold_closep(&guards->root);
	free(guards);
}
