// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/alternates.h"

#include "git/repository.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define LIST_BYTES_MAX (64 << 10)
#define LENDERS_MAX 64

/*
 * A label can list only what it could read. It could give a relative line another meaning by a
 * move, so those are left out. Links stay unresolved: survey/aliases.c decides whether to follow.
 */
static void add_lenders(struct pinfold_facts *facts, int root, const char *objects)
{
	char *path __free = pinfold_path_join(objects, "info/alternates");
	int fd __close = pinfold_path_open_file(root, path);
	char *lines __free = fd < 0 ? NULL : pinfold_fd_read(fd, LIST_BYTES_MAX, NULL);

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		char *lender __free = pinfold_path_join("/", line);
		char *git_dir __free = pinfold_path_parent(lender);

		if (*line == '/' && !strstr(line, "/../") &&
		    pinfold_text_ends(lender, "/objects") &&
		    facts->values[PINFOLD_FACT_GIT_BORROWED].count < LENDERS_MAX &&
		    pinfold_repository_is_at(root, git_dir))
			pinfold_facts_add(facts, PINFOLD_FACT_GIT_BORROWED, lender);
	}
}

static void add_lenders_of(struct pinfold_facts *facts, int root,
			   const struct pinfold_strv *git_dirs)
{
	pinfold_strv_for_each(git_dir, git_dirs) {
		char *objects __free = pinfold_path_join(git_dir, "objects");

		/* In any other folder, no guard has checked the list. */
		if (pinfold_repository_is_at(root, git_dir))
			add_lenders(facts, root, objects);
	}
}

void pinfold_alternates_survey(struct pinfold_facts *facts, int root,
			       const struct pinfold_strv *submodules)
{
	const struct pinfold_strv *lenders = &facts->values[PINFOLD_FACT_GIT_BORROWED];

	add_lenders_of(facts, root, &facts->values[PINFOLD_FACT_GIT_DIRS]);
	add_lenders_of(facts, root, submodules);
	for (size_t i = 0; i < lenders->count; i++)
		add_lenders(facts, root, lenders->items[i]);
}
