// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/history.h"

#include "git/plumbing.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define HELD_MAX 1000
#define NEWEST_COMMITS "--max-count=2000"

/* Whether @pattern could match in the folder @top, whose path ends in a slash. */
static bool may_match_in(const char *pattern, const char *top)
{
	const char *rest;
	char *start __free = pinfold_glob_split(pattern, &rest);

	return pinfold_glob_holds(pattern, top) ||
	       (strstr(rest, "**") && pinfold_path_within(top, start));
}

/* Copies the denials that could concern a tracked file, so that most launches ask git nothing. */
static void find_denials(const struct pinfold_rulebook *book, const char *top,
			 struct pinfold_rulebook *denials)
{
	for (size_t i = 0; i < book->count; i++) {
		struct pinfold_strv paths __strv = {};
		struct pinfold_rule *copy;

		if (book->rules[i]->kind != PINFOLD_RULE_DENY)
			continue;
		pinfold_strv_for_each(pattern, &book->rules[i]->paths)
			if (may_match_in(pattern, top))
				pinfold_strv_add(&paths, pattern);
		if (!paths.count)
			continue;
		copy = pinfold_rulebook_add_copy(denials, book->rules[i]);
		pinfold_strv_clear(&copy->paths);
		pinfold_strv_add_all(&copy->paths, &paths);
	}
}

/* Adds to @held the denied ones among the names that git lists. False if git fails. */
static bool search(const char *git_dir, const char *const *args, const char *top,
		   const struct pinfold_rulebook *denials, struct pinfold_strv *held)
{
	size_t size;
	char *names __free = pinfold_git_query(git_dir, args, -1, &size);

	for (const char *name = names; names && name < names + size; name += strlen(name) + 1) {
		char *path __free = pinfold_format("%s%s", top, name);

		if (*name && held->count < HELD_MAX &&
		    pinfold_rulebook_find(denials, PINFOLD_RULE_DENY, path))
			pinfold_strv_add_unique(held, name);
	}
	return names;
}

static bool search_commits(const char *git_dir, const char *count, const char *top,
			   const struct pinfold_rulebook *denials, struct pinfold_strv *held)
{
	/* With these, log runs no program that the repository names. */
	const char *const args[] = {
		"log",
		"--all",
		"--reflog",
		"--root",
		"--format=",
		"--name-only",
		"-z",
		"--no-renames",
		"--no-show-signature",
		"--no-ext-diff",
		"--no-textconv",
		"--ignore-submodules",
		count,
		NULL,
	};

	return search(git_dir, args, top, denials, held);
}

void pinfold_history_find_denied(const struct pinfold_facts *facts,
				 const struct pinfold_rulebook *book, bool thorough,
				 struct pinfold_strv *held)
{
	static const char *const list_index[] = { "ls-files", "-z", NULL };
	const struct pinfold_strv *git_dirs = &facts->values[PINFOLD_FACT_GIT_DIRS];
	const char *folder = pinfold_facts_get(facts, PINFOLD_FACT_REPOSITORY) ?:
				     pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	struct pinfold_rulebook denials __cleanup(pinfold_rulebook_release) = {};
	char *top __free = NULL, *objects __free = NULL;
	const char *git_dir;

	if (!git_dirs->count)
		return;
	git_dir = git_dirs->items[0];
	objects = pinfold_format("%s/objects/pack/", git_dirs->items[git_dirs->count - 1]);
	top = pinfold_format("%s/", folder[1] ? folder : "");
	find_denials(book, top, &denials);
	if (!denials.count || !(pinfold_rulebook_rights(book, objects) & PINFOLD_RIGHT_READ))
		return;

	search(git_dir, list_index, top, &denials, held);
	if (!thorough || !search_commits(git_dir, NULL, top, &denials, held))
		search_commits(git_dir, NEWEST_COMMITS, top, &denials, held);
}
