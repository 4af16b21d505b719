// SPDX-License-Identifier: GPL-2.0-only
#include "summary/review.h"

#include "audit/entry.h"
#include "compiler/compile.h"
#include "rules/glob.h"
#include "summary/format.h"
#include "survey/anchors.h"
#include "util/lookup.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define LINES_MAX 20

static void remember(json_t **set, const char *path, bool created)
{
	if (!*set)
		*set = pinfold_must(json_object());
	if (!json_object_get(*set, path))
		json_object_set_new_nocheck(*set, path, json_boolean(created));
}

/* What was noted in a folder goes with it. */
static void follow_folder(json_t **set, const char *from, const char *to)
{
	struct pinfold_strv moved __strv = {};
	const char *path;
	json_t *created;

	json_object_foreach(*set, path, created)
		if (pinfold_path_within(path, from))
			pinfold_strv_take(&moved, pinfold_path_move(path, from, to));
	pinfold_strv_for_each(path, &moved)
		remember(set, path, true);
}

/* Whether @folder lies where the names that are protected anywhere else are not. */
static bool is_exempt(const struct pinfold_rulebook *book, const char *folder)
{
	char *path __free = pinfold_format("%s/", folder);

	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->kind == PINFOLD_RULE_PROTECT)
			pinfold_strv_for_each(pattern, &book->rules[i]->skip)
				if (pinfold_glob_match(pattern, path, 0) >= 0)
					return true;
	return false;
}

/* A run can change a great many files, so the flagged names get a matcher of their own. */
static void compile_flags(struct pinfold_review *review)
{
	const struct pinfold_policy policy = { .mode = PINFOLD_MODE_MONITOR };
	struct pinfold_rulebook flags __cleanup(pinfold_rulebook_release) = {};
	const struct pinfold_rulebook *book = &review->setup->generation.book;
	struct pinfold_error err;
	size_t size;

	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->kind == PINFOLD_RULE_FLAG)
			pinfold_rulebook_add_copy(&flags, book->rules[i])->kind =
				PINFOLD_RULE_WATCH;
	review->compiled = true;
	review->table = pinfold_table_compile(&policy, &flags, NULL, &size, &err);
	if (review->table)
		pinfold_dfa_verify(&review->dfa, review->table, size);
	else
		pinfold_warn("can't look for flagged files: %s", err.text);
}

static bool is_flagged(struct pinfold_review *review, const char *path)
{
	const struct pinfold_dfa *dfa = &review->dfa;

	if (!review->compiled)
		compile_flags(review);
	return dfa->table &&
	       pinfold_dfa_rights(dfa, pinfold_dfa_walk(dfa, dfa->table->start, path));
}

static bool gives_name(unsigned int op)
{
	return op == PINFOLD_OP_RENAME || op == PINFOLD_OP_SYMLINK || op == PINFOLD_OP_LINK;
}

bool pinfold_review_wants(unsigned int op, const char *target, void *review)
{
	return gives_name(op) || (pinfold_op_is_change(op) && is_flagged(review, target));
}

static void add_change(struct pinfold_review *review, const char *path, bool folder, bool created)
{
	char *name __free = folder ? pinfold_format("%s/", path) : NULL;

	if (is_flagged(review, name ?: path))
		remember(&review->flagged, path, created);
}

static bool is_link(const char *path)
{
	struct stat st;

	return !lstat(path, &st) && S_ISLNK(st.st_mode);
}

void pinfold_review_add(struct pinfold_review *review, const struct pinfold_entry *entry)
{
	bool folder = entry->flags & PINFOLD_RECORD_DIRECTORY || entry->op == PINFOLD_OP_MKDIR;
	bool creates = entry->op == PINFOLD_OP_CREATE;
	bool moves = entry->op == PINFOLD_OP_RENAME;
	bool names = gives_name(entry->op);

	if (entry->verdict == PINFOLD_VERDICT_DENY || (folder && !moves))
		return;
	if (pinfold_op_is_change(entry->op))
		add_change(review, entry->target, folder, creates);
	if (moves)
		add_change(review, entry->source, folder, false);

	if (folder) {
		follow_folder(&review->flagged, entry->source, entry->target);
		follow_folder(&review->links, entry->source, entry->target);
	} else if (names && is_link(entry->target)) {
		remember(&review->links, entry->target, true);
	}
}

/* Scratch files of the run aren't the user's to review. */
static char *describe_change(const struct pinfold_setup *setup, const char *path, bool created)
{
	char *shown __free = pinfold_format_path(&setup->context.facts, path);
	struct stat st;

	if (!lstat(path, &st))
		return pinfold_take(shown);
	if (!created &&
	    pinfold_path_among(path, &setup->context.facts.values[PINFOLD_FACT_WORKSPACE]))
		return pinfold_format("%s (removed)", shown);
	return NULL;
}

static char *describe_link(const struct pinfold_setup *setup, const char *link)
{
	char *folder __free = pinfold_path_parent(link);
	char *target __free = pinfold_path_resolve(pinfold_anchors_root(setup->context.anchors),
						   link, NULL);
	char *from __free = NULL, *to __free = NULL;
	struct stat st;

	if (is_exempt(&setup->generation.book, folder) ||
	    !is_exempt(&setup->generation.book, target) ||
	    (!lstat(target, &st) && S_ISREG(st.st_mode)))
		return NULL;
	from = pinfold_format_path(&setup->context.facts, link);
	to = pinfold_format_path(&setup->context.facts, target);
	return pinfold_format("%s -> %s (a link to where protected names don't hold)", from, to);
}

static void add_line(struct pinfold_strv *lines, char *line)
{
	if (line)
		pinfold_strv_take(lines, line);
}

void pinfold_review_print(const struct pinfold_review *review)
{
	struct pinfold_strv lines __strv = {};
	const char *path;
	json_t *created;

	json_object_foreach(review->links, path, created)
		add_line(&lines, describe_link(review->setup, path));
	json_object_foreach(review->flagged, path, created)
		add_line(&lines, describe_change(review->setup, path, json_is_true(created)));
	if (!lines.count)
		return;

	pinfold_warn("review these before you run anything:");
	for (size_t i = 0; i < lines.count && i < LINES_MAX; i++)
		fprintf(stderr, "  %s\n", lines.items[i]);
	if (lines.count > LINES_MAX)
		fprintf(stderr, "  and %zu more\n", lines.count - LINES_MAX);
}

void pinfold_review_clear(struct pinfold_review *review)
{
	free(review->table);
	json_decref(review->flagged);
	json_decref(review->links);
}
