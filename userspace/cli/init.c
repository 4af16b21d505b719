// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold init: writes a first policy for the project, among the user's own. */
#include <getopt.h>

#include "cli/commands.h"
#include "survey/first_policy.h"
#include "survey/setup.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"

static int save(const char *path, const struct pinfold_buffer *text, struct pinfold_error *err)
{
	if (pinfold_path_make_parents(path) ||
	    pinfold_file_replace(AT_FDCWD, path, 0600, text->data, text->length))
		return pinfold_error_errno(err, "can't write %s", path);
	return 0;
}

static int save_all(const struct pinfold_first_policy *draft, struct pinfold_error *err)
{
	const struct pinfold_registries *found = &draft->registries;
	char *npmrc __free = pinfold_first_policy_beside(draft, "npmrc");

	for (size_t i = 0; i < found->file_count; i++) {
		char *path __free = pinfold_first_policy_beside(draft, found->files[i].place);

		if (save(path, &found->files[i].content, err))
			return -1;
	}
	if (found->npmrc.length && save(npmrc, &found->npmrc, err))
		return -1;
	return save(draft->path, &draft->text, err);
}

static int init(bool print, bool force, struct pinfold_error *err)
{
	struct pinfold_setup setup __setup = {};
	struct pinfold_first_policy draft __cleanup(pinfold_first_policy_clear) = {
		.facts = &setup.context.facts
	};
	const char *path;

	/* The user may be replacing a broken policy, so fail only if the survey did. */
	if (pinfold_setup_prepare(&setup, &(struct pinfold_setup_options){}, err) &&
	    !setup.context.project_policy)
		return -1;
	draft.path = path = setup.context.project_policy;
	if (!print && !force && !access(path, F_OK))
		return pinfold_error_set(err, "%s exists: edit it, or replace it with --force",
					 path);

	pinfold_first_policy_look(&draft);
	pinfold_first_policy_write(&draft);
	if (!print && save_all(&draft, err))
		return -1;
	fputs(pinfold_buffer_text(&draft.text), stdout);
	fflush(stdout);
	if (!print)
		pinfold_warn("saved as %s", path);
	return 0;
}

int pinfold_cmd_init(int argc, char **argv)
{
	int print = 0, force = 0, option;
	const struct option options[] = {
		{ "print", no_argument, &print, 1 },
		{ "force", no_argument, &force, 1 },
		{},
	};
	struct pinfold_error err;

	while (!(option = getopt_long(argc, argv, "", options, NULL)))
		continue;
	if (option != -1 || optind != argc)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	return init(print, force, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}
