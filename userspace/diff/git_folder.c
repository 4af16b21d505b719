// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/git_folder.h"

#include <fnmatch.h>
#include <sys/mman.h>

#include "diff/parts.h"
#include "summary/ref_table.h"
#include "git/plumbing.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define REFS_SHOWN 50 /* of those that were made; a clone or a fetch can make thousands */
#define COMMITS_SHOWN 20
#define SHORT "%.10s"

struct folder {
	struct pinfold_account *account;
	const char *path;
	json_t *then, *now; /* its refs */
	struct pinfold_strv *lines;
	size_t refs_made;
};

#define say(folder, ...) pinfold_strv_take((folder)->lines, pinfold_format(__VA_ARGS__))

/* "branch main" for refs/heads/main, and so on. */
static char *name_ref(const char *ref)
{
	static const char *const kinds[][2] = {
		{ "refs/heads/", "branch" },
		{ "refs/tags/", "tag" },
		{ "refs/remotes/", "remote branch" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (pinfold_text_starts(ref, kinds[i][0]))
			return pinfold_format("%s %s", kinds[i][1], ref + strlen(kinds[i][0]));
	return pinfold_strdup(strcmp(ref, "refs/stash") ? ref : "stash");
}

static char *name_value(const char *value)
{
	const char *target = pinfold_ref_target(value);

	return target ? name_ref(target) : pinfold_format(SHORT, value);
}

static const struct pinfold_change *find(const struct folder *folder, const char *name)
{
	return pinfold_state_change(folder->account, folder->path, name);
}

static void describe_ref(struct folder *folder, const char *ref)
{
	const char *then = pinfold_json_string(folder->then, ref);
	const char *now = pinfold_json_string(folder->now, ref);
	char *name __free = name_ref(ref), *from __free = name_value(then),
		   *to __free = name_value(now);
	const struct pinfold_change *change = find(folder, ref) ?: find(folder, "packed-refs");
	const char *remark = change && change->foreign ? " (changed outside the label since)" : "";

	if (!strcmp(then, now))
		return;
	if (!*now)
		say(folder, "deleted %s, which was at %s%s", name, from, remark);
	else if (*then)
		say(folder, "moved %s from %s to %s%s", name, from, to, remark);
	else if (folder->refs_made++ < REFS_SHOWN)
		say(folder, "made %s at %s%s", name, to, remark);
}

static void describe_refs(struct folder *folder)
{
	struct pinfold_strv names __strv = {};
	const char *name;
	json_t *value;

	json_object_foreach(folder->then, name, value)
		pinfold_strv_add(&names, name);
	json_object_foreach(folder->now, name, value)
		if (!json_object_get(folder->then, name))
			pinfold_strv_add(&names, name);
	pinfold_strv_sort(&names);
	pinfold_strv_for_each(ref, &names)
		describe_ref(folder, ref);
	if (folder->refs_made > REFS_SHOWN)
		say(folder, "made %zu more refs", folder->refs_made - REFS_SHOWN);
}

/*
 * Lists, for rev-list, what the local refs among @these reach and none of @others does. What was
 * only fetched is no work of the label's. Returns false if that can be nothing.
 */
static bool list_range(json_t *these, json_t *others, struct pinfold_buffer *range)
{
	const char *name;
	json_t *value;

	json_object_foreach(these, name, value)
		if (!pinfold_ref_target(json_string_value(value)) &&
		    !pinfold_text_starts(name, "refs/remotes/") &&
		    !json_equal(value, json_object_get(others, name)))
			pinfold_buffer_printf(range, "%s\n", json_string_value(value));
	if (!range->length)
		return false;
	json_object_foreach(others, name, value)
		if (!pinfold_ref_target(json_string_value(value)))
			pinfold_buffer_printf(range, "^%s\n", json_string_value(value));
	return true;
}

static char *ask_git(const struct folder *folder, const struct pinfold_buffer *range)
{
	/* Unlike log, rev-list runs no program that the repository names. */
	static const char *const args[] = {
		"--no-replace-objects", "rev-list",	    "--oneline", "--abbrev=10",
		"--encoding=UTF-8",	"--ignore-missing", "--stdin",	 NULL,
	};
	int input __close = memfd_create("range", MFD_CLOEXEC);

	if (!pinfold_path_is_folder(folder->account->tree.root, folder->path) || input < 0 ||
	    pinfold_fd_write(input, range->data, range->length) || lseek(input, 0, SEEK_SET))
		return NULL;
	return pinfold_git_query(folder->path, args, input, NULL);
}

/* Returns false if git can't tell. */
static bool describe_commits(struct folder *folder, json_t *these, json_t *others, const char *kind)
{
	struct pinfold_buffer range __buffer = {};
	char *list __free = NULL;
	size_t count = 0;
	char *rest, *line;

	if (!list_range(these, others, &range))
		return true;
	list = ask_git(folder, &range);
	for (rest = list; (line = strsep(&rest, "\n")) && *line;)
		if (count++ < COMMITS_SHOWN)
			say(folder, "%s commit %.200s", kind, line);
	if (count > COMMITS_SHOWN)
		say(folder, "and %zu more %s commits", count - COMMITS_SHOWN, kind);
	return list;
}

/* The files that steer git are named. Objects come and go in thousands, so they are counted. */
static void describe_files(struct folder *folder)
{
	static const char *const named[] = {
		"config", "config.worktree",	     "hooks/*",
		"info/*", "objects/info/alternates", "reftable/tables.list",
		"shallow"
	};
	size_t objects = 0, packs = 0;

	for (size_t i = 0; i < folder->account->count; i++) {
		const struct pinfold_change *change = &folder->account->changes[i];
		const char *name = pinfold_path_within(change->path, folder->path);

		if (!name || !*name++ || !change->differs || !pinfold_comparison_can_show(change) ||
		    pinfold_text_ends(name, ".sample") || !strcmp(name, "info/refs"))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(named); j++)
			if (!fnmatch(named[j], name, 0))
				say(folder, "%s %s", pinfold_change_verb(change), name);
		objects += !change->now.status.mode && !fnmatch("objects/[0-9a-f]?/*", name, 0);
		packs += !change->now.status.mode && !fnmatch("objects/pack/*.pack", name, 0);
	}
	if (objects || packs)
		say(folder, "deleted %zu loose object%s and %zu pack%s", objects,
		    objects == 1 ? "" : "s", packs, packs == 1 ? "" : "s");
}

void pinfold_git_folder_describe(struct pinfold_account *account, const char *git_dir,
				 struct pinfold_strv *lines)
{
	json_auto_t *then = pinfold_ref_table_read(account, git_dir, PINFOLD_AT_LAUNCH);
	json_auto_t *now = pinfold_ref_table_read(account, git_dir, PINFOLD_AT_END);
	struct folder folder = { account, git_dir, then, now, lines, 0 };
	const struct pinfold_change *packed = find(&folder, "packed-refs");

	if (packed && packed->lost)
		say(&folder, "the earlier packed-refs is lost, so some refs may only seem new");
	describe_refs(&folder);
	if (json_object_size(now) && (!describe_commits(&folder, now, then, "new") ||
				      !describe_commits(&folder, then, now, "dropped")))
		say(&folder, "git can't list the commits");
	describe_files(&folder);
}
