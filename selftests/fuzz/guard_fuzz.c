// SPDX-License-Identifier: GPL-2.0-only
/* The checkers run outside the label on what the agent wrote: two contents, with a NUL between. */
#include <string.h>

#include "git/check.h"
#include "git/index.h"
#include "guard/json.h"
#include "util/alloc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* In place of git's parser: "KEY=VALUE" on each line. */
static void split_entries(const char *text, struct pinfold_strv *entries)
{
	char *copy __free = pinfold_strdup(text);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		char *equals = strchr(line, '=');

		if (equals)
			*equals = '\n';
		pinfold_strv_add(entries, line);
	}
}

static void check_git(const struct pinfold_guard_change *change)
{
	struct pinfold_git_change git = { .file = *change };
	struct pinfold_strv before __strv = {}, after __strv = {};
	const struct pinfold_rule rule = {};
	struct pinfold_error why;

	pinfold_git_check_config_lines(change, &why);
	split_entries(change->before.data, &before);
	split_entries(change->after.data, &after);
	if (!pinfold_git_check_config_entries(&rule, &git, &before, &after, &why) &&
	    pinfold_strv_contains(&after, "core.pager\nx") !=
		    pinfold_strv_contains(&before, "core.pager\nx"))
		abort();
}

static void check_json(const struct pinfold_guard_change *change)
{
	const struct pinfold_rule rule = {
		.locked = { (char *[]){ "run", "p.*.a\\.b", NULL }, 2 },
		.mutable = { (char *[]){ "p.$WORKSPACE.a\\.b", NULL }, 1 },
	};
	json_auto_t *before = json_loads(change->before.data, 0, NULL);
	json_auto_t *after = json_loads(change->after.data, 0, NULL);
	struct pinfold_error why;

	if (!pinfold_guard_check_json_rule(&rule, change, &why) && before &&
	    json_string_length(json_object_get(after, "run")) &&
	    !json_equal(json_object_get(before, "run"), json_object_get(after, "run")))
		abort();
}

/* All of the input, since an index is full of NULs. */
static void check_index(const uint8_t *data, size_t size)
{
	const struct pinfold_content content = { (char *)data, size };
	struct pinfold_git_change change = {
		.file = { .before = content,
			  .after = content,
			  .path = "/none/.git/index",
			  .root = -1 },
		.hash_size = 20,
	};
	struct pinfold_index index __index = {};
	struct pinfold_error why;

	if (pinfold_git_check_index(&change, &why) || pinfold_index_open(&index, &content, 20))
		return;
	while (pinfold_index_next(&index) > 0)
		if (index.name.data[0] == '/' || strstr(index.name.data, "/../"))
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t first = strnlen((const char *)data, size), skip = first + (first < size);
	char *before __free = pinfold_strndup((const char *)data, first);
	char *after __free = memcpy(pinfold_alloc(size - skip + 1, 1), data + skip, size - skip);
	struct pinfold_guard_change change = {
		.before = { before, first },
		.after = { after, size - skip },
		.workspace = "/w",
	};
	struct pinfold_error why;

	check_git(&change);
	check_json(&change);
	check_index(data, size);
	pinfold_git_check_rebase(&change, &why);
	return 0;
}
