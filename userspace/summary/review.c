// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/review.h"

#include "compiler/compile.h"
#include "rules/glob.h"
#include "summary/format.h"
#include "summary/hidden.h"
#include "summary/lost_files.h"
#include "summary/lost_history.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/lookup.h"
#include "util/path.h"
#include "versions/account.h"

/* Compiling the flag rules pays off only for a run that changes more files than this. */
#define LOOKUPS_BEFORE_COMPILING 256
#define UNDO_PATHS_MAX 5 /* with more, the command undoes the whole run */

/* The state of a path. With no bit set, it has changed, and may have existed before the run. */
enum {
	MADE = 1 << 0, /* it didn't exist before the run */
	GONE = 1 << 1,
	MADE_EMPTY = 1 << 2, /* by mkdir, so its files are listed and the folder need not be */
};

static void compile_flag_rules(struct pinfold_review *review)
{
	const struct pinfold_policy policy = { .mode = PINFOLD_MODE_MONITOR };
	struct pinfold_rulebook flags __cleanup(pinfold_rulebook_release) =
		pinfold_rulebook_select(review->book, PINFOLD_RULE_FLAG);
	struct pinfold_error ignored;
	size_t size;

	/* A table has no bit for "flagged", so use the one for "watched". */
	for (size_t i = 0; i < flags.count; i++)
		flags.rules[i]->kind = PINFOLD_RULE_WATCH;
	review->table = pinfold_table_compile(&policy, &flags, NULL, &size, &ignored);
	if (review->table)
		pinfold_dfa_verify(&review->dfa, review->table, size);
}

/* A quick test that rules out most paths, as a file and as a folder. Without a table, none. */
static bool may_be_flagged(struct pinfold_review *review, const char *path)
{
	const struct pinfold_dfa *dfa = &review->dfa;
	unsigned int state;

	if (review->lookups++ == LOOKUPS_BEFORE_COMPILING)
		compile_flag_rules(review);
	if (!dfa->table)
		return true;
	state = pinfold_dfa_walk(dfa, dfa->table->start, path);
	return pinfold_dfa_rights(dfa, state) ||
	       pinfold_dfa_rights(dfa, pinfold_dfa_walk(dfa, state, "/"));
}

/* The label's private TMPDIR and caches hold nothing that the user will run. */
static const struct pinfold_rule *find_flag(const struct pinfold_review *review, const char *path)
{
	const struct pinfold_strv *facts = review->facts->values;

	if (*path != '/' || pinfold_path_among(path, &facts[PINFOLD_FACT_TMPDIR]) ||
	    pinfold_path_among(path, &facts[PINFOLD_FACT_CACHE]))
		return NULL;
	return pinfold_rulebook_find(review->book, PINFOLD_RULE_FLAG, path);
}

/* Whether protect rules skip @folder, as they do node_modules. */
static bool is_unprotected(const struct pinfold_rulebook *book, const char *folder)
{
	char *path __free = pinfold_format("%s/", folder);

	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->kind == PINFOLD_RULE_PROTECT)
			pinfold_strv_for_each(pattern, &book->rules[i]->skip)
				if (pinfold_glob_match(pattern, path, 0) >= 0)
					return true;
	return false;
}

/* Returns the S_IFMT bits of what is at @path now, or 0 if nothing is. */
static mode_t type_on_disk(const char *path)
{
	struct stat st;

	return lstat(path, &st) ? 0 : st.st_mode & S_IFMT;
}

static void set_state(struct pinfold_review *review, json_t **set, const char *path, int state)
{
	if (!*set)
		*set = pinfold_must(json_object());
	if (json_object_size(*set) < PINFOLD_REVIEW_MAX || json_object_get(*set, path))
		json_object_set_new_nocheck(*set, path, json_integer(state));
	else
		review->incomplete = true;
}

/*
 * The kernel records a call before it happens. It may yet fail, and a rename may be an exchange
 * that leaves its source in place. So a removal counts only if the path is really gone.
 */
static void note_removal(struct pinfold_review *review, json_t **set, const char *path)
{
	int state = pinfold_json_integer(*set, path);

	if (type_on_disk(path))
		set_state(review, set, path, state);
	else if (state & MADE)
		json_object_del(*set, path);
	else
		set_state(review, set, path, state | GONE);
}

/* What was noted in a folder moves with it. Whether it is still flagged is decided at the end. */
static void move_folder(struct pinfold_review *review, json_t **set, const char *from,
			const char *to)
{
	struct pinfold_strv inside __strv = {};
	const char *path;
	json_t *value;

	json_object_foreach(*set, path, value)
		if (pinfold_path_within(path, from) && !(json_integer_value(value) & GONE))
			pinfold_strv_add(&inside, path);
	pinfold_strv_for_each(old, &inside) {
		char *new __free = pinfold_format("%s%s", to, pinfold_path_within(old, from));
		int state = pinfold_json_integer(*set, old) & MADE_EMPTY;

		state |= json_object_get(*set, new) ? pinfold_json_integer(*set, new) & MADE : MADE;
		note_removal(review, set, old);
		set_state(review, set, new, state);
	}
}

/* @op is PINFOLD_OP_DELETE for the source of a rename too. */
static void note_change(struct pinfold_review *review, unsigned int op, const char *name,
			bool folder)
{
	char *path __free = NULL;
	int state;

	if (!may_be_flagged(review, name))
		return;
	path = pinfold_format("%s%s", name, folder ? "/" : "");
	if (!find_flag(review, path))
		return;
	if (op == PINFOLD_OP_DELETE) {
		note_removal(review, &review->files, path);
		return;
	}
	/* The record of a rename doesn't say whether it replaced a file. */
	if (json_object_get(review->files, path))
		state = pinfold_json_integer(review->files, path) & MADE;
	else
		state = pinfold_op_is(op, PINFOLD_CLASS_NAME) && op != PINFOLD_OP_RENAME ? MADE : 0;
	set_state(review, &review->files, path, state | (op == PINFOLD_OP_MKDIR ? MADE_EMPTY : 0));
}

bool pinfold_review_is_kept(const struct pinfold_rulebook *book, const char *path)
{
	if (pinfold_rulebook_find(book, PINFOLD_RULE_DISPOSABLE, path))
		return false;
	for (size_t i = 0; i < book->count; i++)
		if (pinfold_rule_is_kept(book->rules[i]) &&
		    pinfold_rule_matches(book->rules[i], path))
			return true;
	return false;
}

bool pinfold_review_can_place_link(unsigned int op)
{
	return op == PINFOLD_OP_SYMLINK || op == PINFOLD_OP_RENAME || op == PINFOLD_OP_LINK;
}

static void note_link(struct pinfold_review *review, const struct pinfold_entry *entry)
{
	char *folder __free = NULL;

	if (*entry->target != '/' ||
	    (entry->op != PINFOLD_OP_SYMLINK && !json_object_get(review->links, entry->source) &&
	     type_on_disk(entry->target) != S_IFLNK))
		return;
	folder = pinfold_path_parent(entry->target);
	if (!is_unprotected(review->book, folder))
		set_state(review, &review->links, entry->target, MADE);
}

bool pinfold_review_wants(const struct pinfold_log_glance *glance, void *review)
{
	return pinfold_review_can_place_link(glance->op) ||
	       (pinfold_op_is_change(glance->op) && may_be_flagged(review, glance->target));
}

void pinfold_review_add(struct pinfold_review *review, const struct pinfold_entry *entry)
{
	bool folder = entry->flags & PINFOLD_RECORD_DIRECTORY || entry->op == PINFOLD_OP_MKDIR;

	if (entry->verdict == PINFOLD_VERDICT_DENY || !pinfold_op_is_change(entry->op))
		return;
	if (entry->op == PINFOLD_OP_RENAME) {
		if (folder && *entry->source == '/' && *entry->target == '/') {
			move_folder(review, &review->files, entry->source, entry->target);
			move_folder(review, &review->links, entry->source, entry->target);
		}
		note_change(review, PINFOLD_OP_DELETE, entry->source, folder);
	}
	/* A folder's mode and times change nothing that runs. */
	if (!folder || entry->op != PINFOLD_OP_SETATTR)
		note_change(review, entry->op, entry->target, folder);
	if (!folder && pinfold_review_can_place_link(entry->op))
		note_link(review, entry);
}

/* Returns where @link leads, if protected names could be made there through it. Otherwise NULL. */
static char *risky_destination(const struct pinfold_review *review, int root, const char *link)
{
	char *folder __free = pinfold_path_parent(link);
	char *destination __free = NULL;

	if (type_on_disk(link) != S_IFLNK || is_unprotected(review->book, folder))
		return NULL;
	destination = pinfold_path_resolve(root, link, NULL);
	if (!is_unprotected(review->book, destination) || type_on_disk(destination) == S_IFREG)
		return NULL;
	return pinfold_take(destination);
}

/* Builds and tests leave and remove many such files in /tmp. */
static bool was_scratch(const struct pinfold_review *review, const char *path)
{
	const struct pinfold_strv *facts = review->facts->values;

	return pinfold_path_within(path, "/tmp") &&
	       !pinfold_path_among(path, &facts[PINFOLD_FACT_WORKSPACE]) &&
	       !pinfold_path_among(path, &facts[PINFOLD_FACT_HOME]);
}

static void add_link(struct pinfold_review *review, int root, const char *path)
{
	char *destination = risky_destination(review, root, path);

	if (destination)
		pinfold_review_items_add(&review->to_review, PINFOLD_REVIEW_LINK, path,
					 PINFOLD_REVIEW_LINK_REASON)
			->destination = destination;
}

/* A report's rules lack what --write opened, so the account may have more than they would keep. */
static bool only_log_tells(const struct pinfold_review *review,
			   const struct pinfold_account *account, const char *path)
{
	char *name __free = pinfold_path_join("/", path);

	if (!account && !review->discards)
		return true;
	return !pinfold_review_is_kept(review->book, path) &&
	       !(account && pinfold_account_find(account, name));
}

static void add_links(struct pinfold_review *review, const struct pinfold_account *account)
{
	int root __close = open("/", O_PATH | O_CLOEXEC);
	const char *path;
	json_t *value;

	for (size_t i = 0; account && i < account->count; i++)
		if (account->changes[i].differs && S_ISLNK(account->changes[i].now.status.mode))
			add_link(review, root, account->changes[i].path);
	json_object_foreach(review->links, path, value)
		if (only_log_tells(review, account, path))
			add_link(review, root, path);
}

static void add_logged_files(struct pinfold_review *review, const struct pinfold_account *account)
{
	const char *path;
	json_t *value;

	json_object_foreach(review->files, path, value) {
		const struct pinfold_rule *rule = find_flag(review, path);
		json_int_t state = json_integer_value(value);

		if (!rule || state & MADE_EMPTY || (state & GONE && was_scratch(review, path)) ||
		    !only_log_tells(review, account, path))
			continue;
		pinfold_review_items_add(&review->to_review,
					 state & GONE ? PINFOLD_REVIEW_DELETED :
					 state & MADE ? PINFOLD_REVIEW_NEW :
							PINFOLD_REVIEW_CHANGED,
					 path, rule->reason);
	}
}

static bool is_file(const struct pinfold_version *version)
{
	return version->status.mode && !S_ISDIR(version->status.mode);
}

/* The account has each file of a folder that moved, so folders need no lines of their own. */
static const struct pinfold_rule *flag_of(struct pinfold_review *review,
					  const struct pinfold_change *change)
{
	if (!change->differs || !(is_file(&change->kept) || is_file(&change->now)) ||
	    !may_be_flagged(review, change->path))
		return NULL;
	return find_flag(review, change->path);
}

static void add_kept_files(struct pinfold_review *review, struct pinfold_account *account)
{
	struct pinfold_projects projects __cleanup(pinfold_projects_clear) = {
		.account = account,
		.facts = review->facts,
	};
	const struct pinfold_rule **flags __free = pinfold_alloc(account->count + 1,
								 sizeof(*flags));

	pinfold_lost_history_find(&projects, &review->lost);
	pinfold_lost_files_find(&projects, &review->lost);
	for (size_t i = 0; i < account->count; i++)
		flags[i] = flag_of(review, &account->changes[i]);
	pinfold_hidden_find(&projects, flags, &review->to_review);
	for (size_t i = 0; i < account->count; i++) {
		const struct pinfold_change *change = &account->changes[i];

		if (flags[i])
			pinfold_review_items_add(&review->to_review,
						 !is_file(&change->now)	 ? PINFOLD_REVIEW_DELETED :
						 !is_file(&change->kept) ? PINFOLD_REVIEW_NEW :
									   PINFOLD_REVIEW_CHANGED,
						 change->path, flags[i]->reason);
	}
}

void pinfold_review_finish(struct pinfold_review *review, struct pinfold_account *account)
{
	add_links(review, account);
	if (account)
		add_kept_files(review, account);
	add_logged_files(review, account);
}

char *pinfold_review_undo_command(const struct pinfold_review *review, const char *label_name)
{
	const struct pinfold_review_items *lost = &review->lost;
	struct pinfold_buffer command __buffer = {};
	bool by_path = lost->count <= UNDO_PATHS_MAX;

	/* A git folder is of use only together with the files that it describes. */
	for (size_t i = 0; i < lost->count; i++)
		by_path &= !lost->items[i].ref;
	pinfold_buffer_printf(&command, "pinfold undo %s%s", label_name, by_path ? " --" : "");
	for (size_t i = 0; by_path && i < lost->count; i++) {
		char *path __free = pinfold_format_path(review->facts, lost->items[i].path);

		pinfold_buffer_printf(&command, " %s", path);
	}
	return pinfold_buffer_take(&command);
}

void pinfold_review_clear(struct pinfold_review *review)
{
	pinfold_review_items_clear(&review->lost);
	pinfold_review_items_clear(&review->to_review);
	free(review->table);
	json_decref(review->files);
	json_decref(review->links);
}
