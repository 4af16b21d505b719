// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/setup.h"

#include "git/worktrees.h"
#include "survey/aliases.h"
#include "survey/private_folders.h"
#include "survey/project.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

/*
 * Any folder can claim to be a project's worktree, so an unlisted one must not get the project's
 * grants. Running it without the project's denies would be unsafe too, so it is refused.
 */
static int refuse_stray_worktree(const struct pinfold_context *context,
				 const struct pinfold_repository *repository,
				 struct pinfold_error *err)
{
	struct pinfold_strv policies __strv = {};
	char *project __free = NULL;

	if (!context->user_dir || !repository->unproven ||
	    !strcmp(repository->git_dir, repository->common_dir))
		return 0;
	project = pinfold_worktrees_main(pinfold_anchors_root(context->anchors), repository);
	pinfold_project_add_policies(context->user_dir, project, &policies);
	if (!policies.count)
		return 0;
	return pinfold_error_set(
		err,
		"%s has a policy, but doesn't list %s as its worktree; if you moved that, run `git worktree repair` in it",
		project, repository->top);
}

/* A container may mount Pinfold's files anywhere. Anchor them, so that their rules still hold. */
static void anchor_own_files(struct pinfold_setup *setup, enum pinfold_fact fact)
{
	pinfold_strv_for_each(path, &setup->context.facts.values[fact]) {
		int fd = open(path, O_PATH | O_CLOEXEC);

		if (fd >= 0)
			pinfold_objects_add(&setup->generation.objects, PINFOLD_OBJECT_ANCHOR, fd,
					    path);
	}
}

int pinfold_setup_prepare(struct pinfold_setup *setup, const struct pinfold_setup_options *options,
			  struct pinfold_error *err)
{
	struct pinfold_repository repository __repository = {};
	struct pinfold_generation *first = &setup->generation;
	struct pinfold_context *context = &setup->context;

	/* Each object is an open descriptor until the kernel has it. */
	pinfold_file_raise_limit();
	if (pinfold_context_make(context, options, &repository, err) ||
	    refuse_stray_worktree(context, &repository, err) ||
	    pinfold_generation_read(first, context, options, err))
		return -1;
	if (options->inside) {
		anchor_own_files(setup, PINFOLD_FACT_PINFOLD_FILES);
		anchor_own_files(setup, PINFOLD_FACT_PINFOLD_DATA);
	}

	if (pinfold_anchors_choose(context->anchors, &context->facts, &first->book, &first->objects,
				   err) ||
	    pinfold_aliases_add(&context->facts, context->anchors, &first->book, &first->objects,
				err))
		return -1;
	if (options->purpose == PINFOLD_PURPOSE_RUN) {
		if (pinfold_objects_add_streams(&first->objects, err))
			return -1;
		context->table_cache =
			pinfold_private_tables(&context->facts,
					       pinfold_anchors_root(context->anchors));
	}
	if (first->objects.count > PINFOLD_OBJECTS_MAX)
		return pinfold_error_set(err, "%zu mounts and hard links are past the limit of %d",
					 first->objects.count, PINFOLD_OBJECTS_MAX);
	return 0;
}

int pinfold_setup_compile(struct pinfold_setup *setup,
			  const struct pinfold_compile_options *options, struct pinfold_error *err)
{
	return pinfold_generation_compile(&setup->generation, &setup->context, options, err);
}

static void set_fact(json_t *about, const char *key, const struct pinfold_facts *facts,
		     enum pinfold_fact fact)
{
	const char *path = pinfold_facts_get(facts, fact);

	if (path)
		json_object_set_new(about, key, pinfold_text_json(path));
}

json_t *pinfold_setup_about(const struct pinfold_setup *setup)
{
	const struct pinfold_policy *policy = &setup->generation.policy;
	json_t *policies = pinfold_json_from_strv(&policy->names);
	json_t *model_hosts = json_array(), *about;

	for (size_t i = 0; i < policy->hosts.count; i++)
		if (policy->hosts.rules[i].model)
			json_array_append_new(model_hosts,
					      pinfold_text_json(policy->hosts.rules[i].text));

	about = pinfold_must(json_pack("{s:s, s:o, s:o, s:b}", "mode",
				       pinfold_mode_name(policy->mode), "policies", policies,
				       "model_hosts", model_hosts, "respond", policy->respond));
	set_fact(about, "workspace", &setup->context.facts, PINFOLD_FACT_WORKSPACE);
	set_fact(about, "home", &setup->context.facts, PINFOLD_FACT_HOME);
	set_fact(about, "tmpdir", &setup->context.facts, PINFOLD_FACT_TMPDIR);
	set_fact(about, "cache", &setup->context.facts, PINFOLD_FACT_CACHE);
	set_fact(about, "state", &setup->context.facts, PINFOLD_FACT_STATE);
	json_object_set_new(about, "policy_files", pinfold_json_from_strv(&policy->files));
	return about;
}

const char *pinfold_setup_alias(const struct pinfold_setup *setup, const char *path)
{
	char *resolved __free = pinfold_context_resolve(&setup->context, path);
	int fd __close = pinfold_path_open(pinfold_anchors_root(setup->context.anchors), resolved,
					   O_PATH);

	return pinfold_objects_find(&setup->generation.objects, PINFOLD_OBJECT_ALIAS, fd);
}

void pinfold_setup_release(struct pinfold_setup *setup)
{
	pinfold_generation_release(&setup->generation);
	pinfold_context_release(&setup->context);
}
