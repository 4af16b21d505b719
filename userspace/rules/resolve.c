// SPDX-License-Identifier: GPL-2.0-or-later
/* Resolves a policy: puts the machine's facts in place of variables, and adds Pinfold's rules. */
#include <string.h>

#include "rules/dotfiles.h"
#include "rules/pattern.h"
#include "rules/policy.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/places.h"
#include "util/text.h"

static const char *const system_programs[] = {
	"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin",
};

static const char *const system_libraries[] = {
	"/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libexec", "/usr/local/lib", "/lib", "/lib64",
};

/* Each of these can start a process in another cgroup, or move one there. */
static const char *const manager_sockets[] = {
	"/run/dbus/*",		"/run/systemd/private",	      "/run/systemd/io.systemd.*",
	"/run/user/[0-9]*/bus", "/run/user/[0-9]*/systemd/*", "/tmp/dbus-??????????",
	"@/tmp/dbus-*",
};

static bool is_program(const struct pinfold_rule *rule)
{
	return rule->kind == PINFOLD_RULE_EXEC_ALLOW || rule->kind == PINFOLD_RULE_EXEC_DENY;
}

static void resolve_program(const char *name, const struct pinfold_facts *facts, bool anywhere,
			    struct pinfold_strv *resolved)
{
	const struct pinfold_strv *path = &facts->values[PINFOLD_FACT_PATH];

	for (size_t i = 0; i < path->count; i++)
		pinfold_strv_take(resolved, pinfold_glob_join(path->items[i], name));
	for (size_t i = 0; i < ARRAY_SIZE(system_programs); i++)
		if (!pinfold_strv_contains(path, system_programs[i]))
			pinfold_strv_take(resolved, pinfold_glob_join(system_programs[i], name));
	if (anywhere)
		pinfold_strv_take(resolved, pinfold_format(PINFOLD_GLOB_ANYWHERE "%s", name));
}

static bool is_abstract(const struct pinfold_rule *rule, const char *pattern)
{
	return *pattern == '@' &&
	       (rule->kind == PINFOLD_RULE_SOCKET || rule->kind == PINFOLD_RULE_QUIET);
}

/* An abstract name already covers what follows it after a slash, so drop a final "/" or "**". */
static char *trim_abstract(const char *pattern)
{
	char *name = pinfold_strdup(pattern);

	while (pinfold_text_ends(name, "/") || pinfold_text_ends(name, "/**"))
		*strrchr(name, '/') = '\0';
	return name;
}

static void resolve_list(const struct pinfold_rule *rule, const struct pinfold_strv *patterns,
			 const struct pinfold_facts *facts, struct pinfold_strv *resolved)
{
	for (size_t i = 0; i < patterns->count; i++) {
		const char *pattern = patterns->items[i];

		if (is_abstract(rule, pattern))
			pinfold_strv_take(resolved, trim_abstract(pattern));
		else if (!is_program(rule) || !pinfold_pattern_is_name(pattern))
			pinfold_pattern_resolve(pattern, facts, pinfold_rule_restricts(rule),
						resolved);
	}
}

/* A project that itself lies in a folder named node_modules must keep its rules. */
static void anchor_skips(struct pinfold_rule *rule, const struct pinfold_facts *facts)
{
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);

	for (size_t i = 0; workspace && i < rule->skip.count; i++) {
		char *skip = rule->skip.items[i];

		if (pinfold_glob_floating(skip) &&
		    pinfold_glob_match(skip, workspace, PINFOLD_GLOB_FOLD) >= 0) {
			rule->skip.items[i] = pinfold_glob_join(workspace, skip);
			free(skip);
		}
	}
}

static struct pinfold_rule *add_resolved(struct pinfold_rulebook *book,
					 const struct pinfold_rule *written,
					 const struct pinfold_facts *facts)
{
	struct pinfold_rule *rule = pinfold_rulebook_add_like(book, written);

	resolve_list(written, &written->except, facts, &rule->except);
	resolve_list(written, &written->skip, facts, &rule->skip);
	anchor_skips(rule, facts);
	return rule;
}

/* Bare program names get a separate rule, because they must match only files. */
static void add_programs(struct pinfold_rulebook *book, const struct pinfold_rule *written,
			 const struct pinfold_facts *facts)
{
	struct pinfold_rule *rule = add_resolved(book, written, facts);
	bool denies = pinfold_rule_restricts(written);

	rule->files_only = true;
	for (size_t i = 0; i < written->paths.count; i++)
		if (pinfold_pattern_is_name(written->paths.items[i]))
			resolve_program(written->paths.items[i], facts, denies, &rule->paths);
	for (size_t i = book->count - 2; i < book->count; i++)
		for (size_t j = 0; j < written->except.count; j++)
			if (pinfold_pattern_is_name(written->except.items[j]))
				resolve_program(written->except.items[j], facts, true,
						&book->rules[i]->except);
}

/* The innermost work tree that holds @path: a linked one may lie within the main one. */
static const char *worktree_of(const struct pinfold_strv *tops, const char *path)
{
	const char *found = NULL;

	pinfold_strv_for_each(top, tops)
		if (pinfold_path_within(path, top) && (!found || strlen(top) > strlen(found)))
			found = top;
	return found;
}

static void repeat_patterns(struct pinfold_strv *patterns, const struct pinfold_strv *tops)
{
	for (size_t i = 0, count = patterns->count; i < count; i++) {
		const char *rest;
		char *start __free = pinfold_glob_split(patterns->items[i], &rest);
		const char *own = worktree_of(tops, start);

		/* A rule that names a whole work tree applies to that one only. */
		if (!own || (!*rest && !strcmp(start, own)))
			continue;
		pinfold_strv_for_each(top, tops) {
			char *place __free = pinfold_path_move(start, own, top);

			if (top != own)
				pinfold_strv_take(patterns, pinfold_glob_join(place, rest));
		}
	}
}

/* Each work tree has a copy of the project's files, so a restriction applies in all of them. */
static void repeat_in_worktrees(struct pinfold_rulebook *book, const struct pinfold_rule *model,
				const struct pinfold_facts *facts)
{
	const struct pinfold_strv *tops = &facts->values[PINFOLD_FACT_WORKTREES];
	struct pinfold_rule *rule;

	if (tops->count < 2)
		return;
	/* Work on a copy, so that a repeated exception can't weaken the original rule. */
	rule = pinfold_rulebook_add_copy(book, model);
	repeat_patterns(&rule->paths, tops);
	repeat_patterns(&rule->except, tops);
	repeat_patterns(&rule->skip, tops);
}

static void keep_to_folders(struct pinfold_strv *patterns)
{
	for (size_t i = 0; i < patterns->count; i++) {
		char *pattern __free = patterns->items[i];
		bool root = !strcmp(pattern, PINFOLD_GLOB_EVERYTHING);

		patterns->items[i] = pinfold_format("%s/", root ? "" : pattern);
	}
}

/*
 * Makes protected paths readable. Not those that begin with "**", or they would open every
 * folder's.
 */
static void add_readable(struct pinfold_rulebook *book, const struct pinfold_rule *written,
			 const struct pinfold_facts *facts)
{
	struct pinfold_rule *rule = add_resolved(book, written, facts);

	rule->kind = PINFOLD_RULE_READ;
	for (size_t i = 0; i < written->paths.count; i++) {
		const char *pattern = written->paths.items[i];

		if (!pinfold_text_starts(pattern + strspn(pattern, "/"), "**"))
			pinfold_pattern_resolve(pattern, facts, false, &rule->paths);
	}
	if (rule->folders_only)
		keep_to_folders(&rule->paths);
}

static void add_literals(struct pinfold_strv *patterns, const struct pinfold_strv *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		pinfold_strv_take(patterns, pinfold_glob_join(paths->items[i], ""));
}

/* Each name that another run may choose for its temporary files, now or later. */
static void add_tmp_roots(struct pinfold_strv *patterns, const struct pinfold_facts *facts)
{
	pinfold_strv_for_each(path, &facts->values[PINFOLD_FACT_TMP_ROOT]) {
		char *usual __free = pinfold_glob_join(path, "");

		pinfold_strv_add_unique(patterns, usual);
		pinfold_strv_take(patterns, pinfold_format("%s+*", usual));
	}
}

/* Excepts @path from the rule, and lets the folders above it be listed. */
static void spare(struct pinfold_rule *hidden, const char *path)
{
	pinfold_strv_take(&hidden->except, pinfold_glob_join(path, ""));
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		char *folder __free = pinfold_strndup(path, slash - path + 1);

		pinfold_strv_take(&hidden->except, pinfold_glob_escape(folder));
	}
}

static void add_integrity(struct pinfold_rulebook *book, const struct pinfold_policy *policy,
			  const struct pinfold_facts *facts)
{
	struct pinfold_rule *fixed = pinfold_rulebook_add(book, PINFOLD_RULE_FIXED,
							  "pinfold:integrity", NULL);
	struct pinfold_rule *hidden = pinfold_rulebook_add(book, PINFOLD_RULE_HIDDEN,
							   "pinfold:integrity", NULL);
	struct pinfold_rule *copies;

	add_literals(&fixed->paths, &policy->files);
	add_literals(&fixed->paths, &facts->values[PINFOLD_FACT_PINFOLD_FILES]);
	add_literals(&fixed->paths, &facts->values[PINFOLD_FACT_PINFOLD_DATA]);
	add_literals(&hidden->paths, &facts->values[PINFOLD_FACT_PINFOLD_DATA]);
	add_tmp_roots(&fixed->paths, facts);
	add_tmp_roots(&hidden->paths, facts);
	pinfold_strv_add(&hidden->paths, PINFOLD_SUPERVISOR_SOCKETS);
	for (enum pinfold_fact fact = PINFOLD_FACT_TMPDIR; fact <= PINFOLD_FACT_DENIALS; fact++) {
		for (size_t i = 0; i < facts->values[fact].count; i++)
			spare(hidden, facts->values[fact].items[i]);
		add_literals(&fixed->except, &facts->values[fact]);
	}
	/* A separate rule, since the file may lie in a folder that the first one excepts. */
	add_literals(&pinfold_rulebook_add_like(book, fixed)->paths,
		     &facts->values[PINFOLD_FACT_DENIALS]);

	copies = pinfold_rulebook_add(book, PINFOLD_RULE_FIXED, "pinfold:integrity",
				      "a guard keeps its checked copy under this name");
	copies->files_only = true;
	pinfold_strv_add(&copies->paths, PINFOLD_GLOB_ANYWHERE PINFOLD_COPY_PREFIX "*");
}

static void add_libraries(struct pinfold_rulebook *book, const struct pinfold_facts *facts)
{
	struct pinfold_rule *rule = pinfold_rulebook_add(book, PINFOLD_RULE_LIBRARY,
							 "exec:libraries", NULL);

	for (size_t i = 0; i < ARRAY_SIZE(system_libraries); i++)
		pinfold_strv_add(&rule->paths, system_libraries[i]);
	pinfold_pattern_resolve("$TOOLCHAINS", facts, false, &rule->paths);
}

static const struct pinfold_rule *add_managers(struct pinfold_rulebook *book)
{
	struct pinfold_rule *rule =
		pinfold_rulebook_add(book, PINFOLD_RULE_HIDDEN, "pinfold:service-manager",
				     "D-Bus and systemd can run things outside the label");

	for (size_t i = 0; i < ARRAY_SIZE(manager_sockets); i++)
		pinfold_strv_add(&rule->paths, manager_sockets[i]);
	return rule;
}

static int check_sockets(const struct pinfold_rule *rule, const struct pinfold_rule *managers,
			 struct pinfold_error *err)
{
	for (size_t i = 0; i < rule->paths.count; i++) {
		const char *pattern = rule->paths.items[i];

		if (pinfold_text_starts(pattern, "/var/run/"))
			pattern += strlen("/var");
		if (pinfold_rule_matches(managers, pattern))
			return pinfold_error_set(err, "%s: %s can't be granted: %s",
						 rule->origin ?: "--socket", rule->paths.items[i],
						 managers->reason);
	}
	return 0;
}

int pinfold_policy_resolve(const struct pinfold_policy *policy, const struct pinfold_facts *facts,
			   struct pinfold_rulebook *book, struct pinfold_error *err)
{
	const struct pinfold_rule *managers = add_managers(book);

	add_integrity(book, policy, facts);
	if (policy->exec_list)
		add_libraries(book, facts);
	for (size_t i = 0; i < policy->rules.count; i++) {
		const struct pinfold_rule *written = policy->rules.rules[i];
		struct pinfold_rule *rule = add_resolved(book, written, facts);

		resolve_list(written, &written->paths, facts, &rule->paths);
		if (rule->folders_only)
			keep_to_folders(&rule->paths);
		if (rule->kind == PINFOLD_RULE_SOCKET && check_sockets(rule, managers, err)) {
			pinfold_rulebook_release(book);
			return -1;
		}
		if (is_program(written))
			add_programs(book, written, facts);
		if (written->readable)
			add_readable(book, written, facts);
		if (pinfold_rule_restricts(rule) && rule->personal && !rule->folders_only)
			repeat_in_worktrees(book, rule, facts);
	}
	pinfold_dotfiles_exclude(book, facts);
	return 0;
}
