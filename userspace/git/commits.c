// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/commits.h"

#include "git/batch.h"
#include "util/alloc.h"
#include "util/text.h"

#define IDENTITY "%at %ae %s"
#define WALK_MAX "--max-count=20000"
#define REV_LIST "--no-replace-objects", "rev-list"

static void add_tips(struct pinfold_buffer *questions, const char *prefix, json_t *tips)
{
	const char *name;
	json_t *hash;

	json_object_foreach(tips, name, hash)
		pinfold_buffer_printf(questions, "%s%s\n", prefix, json_string_value(hash));
}

/* The set of git's answers, which is empty if it fails. */
static json_t *collect(const char *git_dir, const char *const *args,
		       const struct pinfold_buffer *questions, char end)
{
	struct pinfold_buffer answers __buffer = {};
	json_t *set = pinfold_must(json_object());
	size_t at = 0;
	char *answer;

	pinfold_git_batch(git_dir, args, questions, &answers);
	while ((answer = pinfold_git_batch_next(&answers, &at, end)))
		if (*answer)
			json_object_set_new_nocheck(set, answer, json_true());
	return set;
}

int pinfold_commits_list_refs(const char *git_dir, json_t *tips)
{
	static const char *const args[] = { "for-each-ref", "--format=%(objectname) %(refname)",
					    NULL };
	struct pinfold_buffer answers __buffer = {};
	size_t at = 0;
	char *line;

	if (pinfold_git_batch(git_dir, args, NULL, &answers))
		return -1;
	while ((line = pinfold_git_batch_next(&answers, &at, '\n'))) {
		const char *hash = strsep(&line, " ");

		if (line)
			json_object_set_new_nocheck(tips, line, json_string_nocheck(hash));
	}
	return 0;
}

json_t *pinfold_commits_dropped(const char *git_dir, json_t *then, json_t *now)
{
	static const char format[] = "--format=>" IDENTITY;
	static const char *const args[] = { REV_LIST,  WALK_MAX, "--parents", format,
					    "--stdin", "--not",	 "--all",     NULL };
	struct pinfold_buffer questions __buffer = {}, answers __buffer = {};
	char *header, *identity;
	json_t *commits;
	size_t at = 0;

	add_tips(&questions, "", then);
	add_tips(&questions, "^", now);
	if (pinfold_git_batch(git_dir, args, &questions, &answers))
		return NULL;
	commits = pinfold_must(json_object());
	/* The header is "commit HASH PARENT...". */
	while ((header = pinfold_git_batch_next(&answers, &at, '\n')) &&
	       (identity = pinfold_git_batch_next(&answers, &at, '\n'))) {
		json_t *commit = pinfold_must(json_array());

		strsep(&header, " ");
		json_array_append_new(commit, json_string_nocheck(identity));
		json_object_set_nocheck(commits, strsep(&header, " ") ?: "", commit);
		while (header)
			json_array_append_new(commit, json_string_nocheck(strsep(&header, " ")));
		json_decref(commit);
	}
	return commits;
}

json_t *pinfold_commits_made(const char *git_dir, json_t *then, json_t *now, uint64_t since)
{
	char *age __free = pinfold_format("--max-age=%llu", (unsigned long long)since);
	const char *const args[] = { REV_LIST, WALK_MAX,  age, "--ignore-missing",
				     "--all",  "--stdin", NULL };
	struct pinfold_buffer questions __buffer = {};

	add_tips(&questions, "", now);
	add_tips(&questions, "^", then);
	return collect(git_dir, args, &questions, '\n');
}

json_t *pinfold_commits_identities(const char *git_dir)
{
	static const char format[] = "--format=>" IDENTITY;
	static const char *const args[] = { REV_LIST, WALK_MAX, format, "--all", NULL };

	return collect(git_dir, args, NULL, '\n');
}

json_t *pinfold_commits_files(const char *git_dir, json_t *commits)
{
	/* clang-format off */
	static const char *const args[] = {
		"--no-replace-objects", "diff-tree", "--stdin", "-r", "-c", "-z", "--root",
		"--name-only", "--no-commit-id", "--no-renames", "--no-ext-diff", "--no-textconv",
		NULL,
	};
	/* clang-format on */
	struct pinfold_buffer questions __buffer = {};
	const char *hash;
	json_t *value;

	json_object_foreach(commits, hash, value)
		pinfold_buffer_printf(&questions, "%s\n", hash);
	return questions.length ? collect(git_dir, args, &questions, '\0') :
				  pinfold_must(json_object());
}

static bool fails(const char *git_dir, const char *const *args,
		  const struct pinfold_buffer *questions)
{
	struct pinfold_buffer answers __buffer = {};

	return pinfold_git_batch(git_dir, args, questions, &answers) && errno == EINVAL;
}

/* A partial clone needs --missing, with which newer versions of git pass over missing commits. */
bool pinfold_commits_are_damaged(const char *git_dir, json_t *then)
{
	static const char *const opens[] = { "rev-parse", "--git-dir", NULL };
	static const char *const commits[] = { REV_LIST, "--quiet", "--all", "--stdin", NULL };
	static const char *const objects[] = { REV_LIST,  "--objects", "--missing=allow-promisor",
					       "--quiet", "--all",     "--stdin",
					       NULL };
	struct pinfold_buffer tips __buffer = {};

	add_tips(&tips, "", then);
	return (fails(git_dir, commits, &tips) || fails(git_dir, objects, &tips)) &&
	       !fails(git_dir, opens, NULL);
}
