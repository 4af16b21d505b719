// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/index_flags.h"

#include "git/batch.h"
#include "git/object_reader.h"
#include "util/alloc.h"
#include "util/path.h"

json_t *pinfold_index_flags_list(const struct pinfold_repository *repository)
{
	static const char *const args[] = { "ls-files", "--stage", "-t", "-z", NULL };
	struct pinfold_buffer answers __buffer = {};
	json_t *entries = pinfold_must(json_object());
	size_t at = 0;
	char *name;

	pinfold_git_batch(repository->git_dir, args, NULL, &answers);
	while ((name = pinfold_git_batch_next(&answers, &at, '\0'))) {
		char id[PINFOLD_GIT_ID_SIZE], tag;
		int stage;

		if (sscanf(strsep(&name, "\t"), "%c %*o %64s %d", &tag, id, &stage) == 3 && name)
			json_object_set_new_nocheck(entries, name,
						    json_pack("{ss sb sb}", "id", id, "skipped",
							      tag == 'S', "unmerged", stage));
	}
	return entries;
}

static int update(const struct pinfold_repository *repository, const struct pinfold_buffer *names,
		  const char *flag)
{
	const char *const args[] = {
		"-C", repository->top, "--work-tree=.", "update-index", flag, "-z", "--stdin", NULL
	};
	struct pinfold_buffer answers __buffer = {};

	return pinfold_git_batch(repository->git_dir, args, names, &answers);
}

int pinfold_index_flags_skip(const struct pinfold_repository *repository,
			     const struct pinfold_strv *names, bool skip)
{
	char *patterns __free = pinfold_path_join(repository->git_dir, "info/sparse-checkout");
	struct pinfold_buffer input __buffer = {};

	pinfold_strv_for_each(name, names)
		pinfold_buffer_add_word(&input, name);
	/* In a sparse checkout, git clears skip-worktree for each file that exists. */
	if (!access(patterns, F_OK) &&
	    update(repository, &input, skip ? "--assume-unchanged" : "--no-assume-unchanged"))
		return -1;
	return update(repository, &input, skip ? "--skip-worktree" : "--no-skip-worktree");
}
