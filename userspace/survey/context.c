// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/context.h"

#include "survey/private_folders.h"
#include "survey/project.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/places.h"
#include "util/text.h"

int pinfold_context_make(struct pinfold_context *context,
			 const struct pinfold_setup_options *options,
			 struct pinfold_repository *repository, struct pinfold_error *err)
{
	const struct pinfold_survey_options wanted = {
		.purpose = options->purpose,
		.workspace = options->workspace,
		.tmpdir = options->tmpdir,
		.user = options->user,
	};
	char *project __free = NULL;

	context->preset_dir = PINFOLD_PRESET_DIR;
	context->admin_dir = PINFOLD_ADMIN_DIR;
	context->anchors = pinfold_anchors_open(options->inside, err);
	if (!context->anchors ||
	    pinfold_facts_survey(&context->facts, pinfold_anchors_root(context->anchors), &wanted,
				 repository, err))
		return -1;
	if (options->purpose == PINFOLD_PURPOSE_LOAD)
		return 0;
	context->owns_tmpdir = options->purpose == PINFOLD_PURPOSE_RUN;
	context->user_dir = pinfold_facts_user_dir(&context->facts);
	project = pinfold_project_name(&context->facts);
	context->project_policy = pinfold_project_file(context->user_dir, project,
						       PINFOLD_PROJECT_POLICY);
	context->saved_policy = pinfold_project_file(context->user_dir, project,
						     PINFOLD_PROJECT_SAVED);
	return 0;
}

void pinfold_context_release(struct pinfold_context *context)
{
	if (context->owns_tmpdir)
		pinfold_private_remove(&context->facts);
	if (context->anchors)
		pinfold_anchors_close(context->anchors);
	pinfold_facts_release(&context->facts);
	free(context->table_cache);
	free(context->user_dir);
	free(context->project_policy);
	free(context->saved_policy);
	*context = (struct pinfold_context){};
}

char *pinfold_context_resolve(const struct pinfold_context *context, const char *path)
{
	char *absolute __free = pinfold_path_absolute(path);

	return pinfold_path_resolve(pinfold_anchors_root(context->anchors), absolute ?: path, NULL);
}

char *pinfold_context_name(const struct pinfold_context *context, const char *path)
{
	char *resolved __free = pinfold_context_resolve(context, path);
	char *name __free = pinfold_anchors_name(context->anchors, resolved);
	bool folder = pinfold_text_ends(path, "/") ||
		      pinfold_path_is_folder(pinfold_anchors_root(context->anchors), resolved);

	return pinfold_format("%s%s", name, folder && name[1] ? "/" : "");
}
