// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/rulebook.h"

#include <string.h>

#include "util/alloc.h"

#define INTEGRITY (PINFOLD_RIGHT_FIXED | PINFOLD_RIGHT_HIDDEN)

static const struct {
	const char *name;
	unsigned int rights;
	const char *reason;
} kinds[PINFOLD_RULE_KINDS] = {
	[PINFOLD_RULE_READ] = { "read", PINFOLD_RIGHT_READ, "the policy lets it be read" },
	[PINFOLD_RULE_WRITE] = { "write", PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE,
				 "the policy lets it be read and changed" },
	[PINFOLD_RULE_SOCKET] = { "sockets", PINFOLD_RIGHT_CONNECT,
				  "the policy opens this socket" },
	[PINFOLD_RULE_EXEC_ALLOW] = { "exec-allow",
				      PINFOLD_RIGHT_READ | PINFOLD_RIGHT_EXEC | PINFOLD_RIGHT_MAP,
				      "the policy lists this program" },
	[PINFOLD_RULE_LIBRARY] = { "library", PINFOLD_RIGHT_MAP, "listed programs need libraries" },
	[PINFOLD_RULE_QUIET] = { "quiet", 0, "programs try this, and do well without it" },
	[PINFOLD_RULE_DISPOSABLE] = { "disposable", 0, "it isn't kept for undo" },
	[PINFOLD_RULE_HOLD] = { "hold", 0, "a change to it waits for pinfold review" },
	[PINFOLD_RULE_FLAG] = { "flag", 0, "a change to it needs a review" },
	[PINFOLD_RULE_PLAIN] = { "plain", PINFOLD_RIGHT_PLAIN,
				 "it holds only regular files and folders" },
	[PINFOLD_RULE_WATCH] = { "watch", PINFOLD_RIGHT_WATCH, "it may hold a secret" },
	[PINFOLD_RULE_GUARD] = { "guard", PINFOLD_RIGHT_GUARD, "only checked changes are let in" },
	[PINFOLD_RULE_PROTECT] = { "protect", PINFOLD_RIGHT_PROTECT,
				   "the policy keeps it from being changed" },
	[PINFOLD_RULE_DENY] = { "deny", PINFOLD_RIGHT_DENY,
				"the policy keeps it from being read or changed" },
	[PINFOLD_RULE_EXEC_DENY] = { "exec-deny", PINFOLD_RIGHT_DENY,
				     "the policy keeps this program from being run or read" },
	[PINFOLD_RULE_FIXED] = { "fixed", PINFOLD_RIGHT_FIXED,
				 "Pinfold's programs and policies can't be changed from inside" },
	[PINFOLD_RULE_HIDDEN] = { "hidden", PINFOLD_RIGHT_HIDDEN,
				  "Pinfold's logs and state, and other runs' folders, are out of reach" },
};

const char *pinfold_rule_kind_name(enum pinfold_rule_kind kind)
{
	return kinds[kind].name;
}

const char *pinfold_guard_format_name(enum pinfold_guard_format format)
{
	static const char *const names[PINFOLD_GUARD_FORMATS] = {
		[PINFOLD_GUARD_NONE] = "none",
		[PINFOLD_GUARD_GIT_CONFIG] = "git-config",
		[PINFOLD_GUARD_GIT_REBASE] = "git-rebase",
		[PINFOLD_GUARD_GIT_STATE] = "git-state",
		[PINFOLD_GUARD_JSON] = "json",
	};

	return names[format];
}

unsigned int pinfold_rule_rights(const struct pinfold_rule *rule)
{
	return kinds[rule->kind].rights;
}

unsigned int pinfold_rule_second_rights(const struct pinfold_rule *rule)
{
	if (rule->public)
		return PINFOLD_RIGHT_PUBLIC;
	return pinfold_rule_rights(rule) & (PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE);
}

unsigned int pinfold_rule_keep_rights(const struct pinfold_rule *rule)
{
	if (rule->kind == PINFOLD_RULE_DISPOSABLE)
		return PINFOLD_KEEP_WAIVED;
	return pinfold_rule_is_kept(rule) ? PINFOLD_KEEP_WANTED : 0;
}

unsigned int pinfold_rights_of_lead(unsigned int rights)
{
	return (rights & PINFOLD_RIGHTS_KEPT ? PINFOLD_RIGHT_LEAD : 0) |
	       (rights & INTEGRITY ? PINFOLD_RIGHT_PINNED : 0);
}

unsigned int pinfold_rights_saturate(unsigned int rights)
{
	if (rights & PINFOLD_RIGHT_HIDDEN)
		return PINFOLD_RIGHT_ALL;
	if (rights & PINFOLD_RIGHT_DENY)
		rights |= PINFOLD_RIGHT_ALL & ~(INTEGRITY | PINFOLD_RIGHT_PINNED);
	if (rights & (PINFOLD_RIGHT_FIXED | PINFOLD_RIGHT_PROTECT))
		rights |= PINFOLD_RIGHT_PROTECT | PINFOLD_RIGHT_GUARD | PINFOLD_RIGHT_PLAIN |
			  PINFOLD_RIGHT_WRITE | pinfold_rights_of_lead(rights);
	if (rights & PINFOLD_RIGHT_GUARD)
		rights |= PINFOLD_RIGHT_CASELESS;
	return rights;
}

unsigned int pinfold_rights_normalise(unsigned int rights)
{
	rights = pinfold_rights_saturate(rights);
	if (rights & PINFOLD_RIGHT_HIDDEN)
		return PINFOLD_RIGHT_HIDDEN | pinfold_rights_of_lead(rights);
	if (rights & PINFOLD_RIGHT_DENY)
		return rights & (PINFOLD_RIGHT_DENY | PINFOLD_RIGHT_FIXED | PINFOLD_RIGHT_LEAD |
				 PINFOLD_RIGHT_PINNED);
	/* The guard covers its own spelling. CASELESS is only for the others. */
	if (rights & PINFOLD_RIGHT_GUARD)
		rights &= ~PINFOLD_RIGHT_CASELESS;
	if (rights & PINFOLD_RIGHT_PROTECT)
		rights &= ~(PINFOLD_RIGHT_GUARD | PINFOLD_RIGHT_PLAIN | PINFOLD_RIGHT_WRITE);
	if (rights & PINFOLD_RIGHT_FIXED)
		rights &= ~PINFOLD_RIGHT_PROTECT;
	/* A library that the label could write would run any code in a listed program. */
	if (rights & PINFOLD_RIGHT_WRITE && !(rights & PINFOLD_RIGHT_EXEC))
		rights &= ~PINFOLD_RIGHT_MAP;
	return rights;
}

unsigned int pinfold_rule_flags(const struct pinfold_rule *rule)
{
	return (pinfold_rule_restricts(rule) ? PINFOLD_GLOB_FOLD : 0) |
	       (rule->exact_case && !rule->folded ? PINFOLD_GLOB_EXACT_NAME : 0) |
	       (rule->files_only ? PINFOLD_GLOB_FILES : 0) |
	       (rule->movable ? PINFOLD_GLOB_NO_LEADS : 0);
}

bool pinfold_rule_fold(const struct pinfold_rule *rule, struct pinfold_rule *folded)
{
	if (!rule->exact_case ||
	    (rule->kind != PINFOLD_RULE_GUARD && rule->kind != PINFOLD_RULE_PROTECT))
		return false;
	*folded = *rule;
	folded->folded = true;
	return true;
}

static ssize_t shortest_match(const struct pinfold_strv *patterns, const char *path,
			      unsigned int flags)
{
	ssize_t shortest = -1;

	for (size_t i = 0; i < patterns->count; i++) {
		ssize_t length = pinfold_glob_match(patterns->items[i], path, flags);

		if (length >= 0 && (shortest < 0 || length < shortest))
			shortest = length;
	}
	return shortest;
}

/* Whether a match of the first @length bytes of @path survives the rule's except and skip. */
static bool stands(const struct pinfold_rule *rule, const char *path, ssize_t length)
{
	ssize_t skipped = shortest_match(&rule->skip, path, PINFOLD_GLOB_FOLD);

	return (skipped < 0 || skipped >= length) &&
	       shortest_match(&rule->except, path, pinfold_rule_except_flags(rule)) < 0;
}

bool pinfold_rule_matches(const struct pinfold_rule *rule, const char *path)
{
	ssize_t length = shortest_match(&rule->paths, path, pinfold_rule_flags(rule));

	return length >= 0 && stands(rule, path, length);
}

bool pinfold_rule_leads(const struct pinfold_rule *rule, const char *path)
{
	if (!(pinfold_rule_rights(rule) & PINFOLD_RIGHTS_KEPT))
		return false;
	for (size_t i = 0; i < rule->paths.count; i++)
		if (pinfold_glob_leads(rule->paths.items[i], path, pinfold_rule_flags(rule)))
			return stands(rule, path, strlen(path));
	return false;
}

static bool lists(const struct pinfold_rule *rule, const char *path)
{
	if (!(pinfold_rule_rights(rule) & PINFOLD_RIGHT_READ))
		return false;
	for (size_t i = 0; i < rule->paths.count; i++)
		if (pinfold_glob_holds(rule->paths.items[i], path))
			return stands(rule, path, strlen(path));
	return false;
}

void pinfold_rule_free(struct pinfold_rule *rule)
{
	free(rule->name);
	free(rule->reason);
	free(rule->origin);
	pinfold_strv_clear(&rule->paths);
	pinfold_strv_clear(&rule->except);
	pinfold_strv_clear(&rule->skip);
	pinfold_strv_clear(&rule->locked);
	pinfold_strv_clear(&rule->mutable);
	pinfold_strv_clear(&rule->programs);
	free(rule);
}

struct pinfold_rule *pinfold_rulebook_add(struct pinfold_rulebook *book,
					  enum pinfold_rule_kind kind, const char *name,
					  const char *reason)
{
	struct pinfold_rule *rule = pinfold_alloc(1, sizeof(*rule));

	rule->kind = kind;
	rule->name = pinfold_strdup(name);
	rule->reason = pinfold_strdup(reason ?: kinds[kind].reason);
	rule->quiet = kind == PINFOLD_RULE_QUIET;
	*pinfold_append(book->rules, book->count) = rule;
	return rule;
}

struct pinfold_rule *pinfold_rulebook_add_like(struct pinfold_rulebook *book,
					       const struct pinfold_rule *model)
{
	struct pinfold_rule *rule = pinfold_rulebook_add(book, model->kind, model->name,
							 model->reason);

	rule->origin = model->origin ? pinfold_strdup(model->origin) : NULL;
	rule->quiet = model->quiet;
	rule->files_only = model->files_only;
	rule->folders_only = model->folders_only;
	rule->exact_case = model->exact_case;
	rule->movable = model->movable;
	rule->never_held = model->never_held;
	rule->public = model->public;
	rule->floor = model->floor;
	rule->personal = model->personal;
	rule->readable = model->readable;
	rule->format = model->format;
	pinfold_strv_add_all(&rule->locked, &model->locked);
	pinfold_strv_add_all(&rule->mutable, &model->mutable);
	pinfold_strv_add_all(&rule->programs, &model->programs);
	return rule;
}

struct pinfold_rule *pinfold_rulebook_add_copy(struct pinfold_rulebook *book,
					       const struct pinfold_rule *model)
{
	struct pinfold_rule *rule = pinfold_rulebook_add_like(book, model);

	pinfold_strv_add_all(&rule->paths, &model->paths);
	pinfold_strv_add_all(&rule->except, &model->except);
	pinfold_strv_add_all(&rule->skip, &model->skip);
	return rule;
}

struct pinfold_rulebook pinfold_rulebook_select(const struct pinfold_rulebook *book,
						enum pinfold_rule_kind kind)
{
	struct pinfold_rulebook selected = {};

	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->kind == kind)
			pinfold_rulebook_add_copy(&selected, book->rules[i]);
	return selected;
}

void pinfold_rulebook_release(struct pinfold_rulebook *book)
{
	for (size_t i = 0; i < book->count; i++)
		pinfold_rule_free(book->rules[i]);
	free(book->rules);
	*book = (struct pinfold_rulebook){};
}

const struct pinfold_rule *pinfold_rulebook_find(const struct pinfold_rulebook *book,
						 enum pinfold_rule_kind kind, const char *path)
{
	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->kind == kind && pinfold_rule_matches(book->rules[i], path))
			return book->rules[i];
	return NULL;
}

unsigned int pinfold_rulebook_second_rights(const struct pinfold_rulebook *book, const char *path)
{
	unsigned int rights = 0;

	for (size_t i = 0; i < book->count; i++) {
		const struct pinfold_rule *rule = book->rules[i];
		unsigned int second = pinfold_rule_second_rights(rule);

		if (second && pinfold_rule_matches(rule, path))
			rights |= second;
		if (second & PINFOLD_RIGHT_READ && lists(rule, path))
			rights |= PINFOLD_RIGHT_READ;
	}
	return rights;
}

unsigned int pinfold_rulebook_rights(const struct pinfold_rulebook *book, const char *path)
{
	unsigned int rights = 0;

	for (size_t i = 0; i < book->count; i++) {
		const struct pinfold_rule *rule = book->rules[i];
		struct pinfold_rule folded;

		if (pinfold_rule_rights(rule) && pinfold_rule_matches(rule, path))
			rights |= pinfold_rule_rights(rule);
		if (pinfold_rule_fold(rule, &folded) && pinfold_rule_matches(&folded, path))
			rights |= PINFOLD_RIGHT_CASELESS;
		if (pinfold_rule_leads(rule, path))
			rights |= pinfold_rights_of_lead(pinfold_rule_rights(rule));
		if (lists(rule, path))
			rights |= PINFOLD_RIGHT_READ;
	}
	return pinfold_rights_normalise(rights);
}
