// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold clean: removes what runs have left in their private folders, and the kept versions. */
#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "kernel/kernel.h"
#include "survey/private_folders.h"
#include "survey/setup.h"
#include "util/alloc.h"
#include "util/path.h"

/* Refuses while a label runs: its agent could swap a folder for a link and redirect the removal. */
static int check_idle(struct pinfold_error *err)
{
	struct pinfold_kernel *kernel __kernel_link = pinfold_kernel_open(err);
	struct pinfold_label_info *labels __free = NULL;
	size_t count = 0;

	if (kernel && pinfold_kernel_list(kernel, &labels, &count, err))
		return -1;
	for (size_t i = 0; i < count; i++)
		if (labels[i].owner == geteuid() && !(labels[i].state & PINFOLD_STATE_ENDED))
			return pinfold_error_set(err, "label %s is running: end it first",
						 labels[i].name);
	return 0;
}

static int remove_folder(const char *path, struct pinfold_error *err)
{
	struct stat st;

	if (lstat(path, &st))
		return 0;
	pinfold_private_remove_tree(path);
	if (!lstat(path, &st))
		return pinfold_error_set(err, "can't remove all of %s", path);
	pinfold_warn("removed %s", path);
	return 0;
}

static int clean(char **agents, struct pinfold_error *err)
{
	struct pinfold_setup setup __setup = {};
	const struct pinfold_facts *facts = &setup.context.facts;
	char *store __free = NULL;
	const char *state;

	if (pinfold_setup_prepare(&setup, &(struct pinfold_setup_options){}, err) ||
	    check_idle(err))
		return -1;
	state = pinfold_facts_get(facts, PINFOLD_FACT_STATE);
	store = pinfold_private_store(facts, pinfold_anchors_root(setup.context.anchors));
	if (!*agents)
		return remove_folder(state, err)						?:
			       remove_folder(pinfold_facts_get(facts, PINFOLD_FACT_CACHE), err) ?:
			       remove_folder(store, err);

	for (; *agents; agents++) {
		char *path __free = pinfold_path_join(state, *agents);

		if (remove_folder(path, err))
			return -1;
	}
	return 0;
}

int pinfold_cmd_clean(int argc, char **argv)
{
	struct pinfold_error err;

	for (int i = 1; i < argc; i++)
		if (strchr(".-", argv[i][0]) || strchr(argv[i], '/'))
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	return clean(argv + 1, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}
