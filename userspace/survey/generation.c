// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/generation.h"

#include <sys/stat.h>

#include "credentials/sources.h"
#include "reader/load.h"
#include "survey/aliases.h"
#include "survey/carry.h"
#include "survey/project.h"
#include "util/alloc.h"
#include "util/path.h"

static int load_policies(struct pinfold_policy *policy, const struct pinfold_context *context,
			 const struct pinfold_setup_options *options, struct pinfold_error *err)
{
	const struct pinfold_policy_dirs dirs = {
		.presets = context->preset_dir,
		.admin = context->admin_dir,
		.user = context->user_dir,
	};
	struct pinfold_strv sources __strv = {};

	if (options->command && pinfold_policy_exists(&dirs, basename(options->command)))
		pinfold_strv_add(&sources, basename(options->command));
	if (context->user_dir) {
		const struct pinfold_strv *outer =
			&context->facts.values[PINFOLD_FACT_OUTER_PROJECTS];

		/* Or a label could shed its project's policy with `git init` in a subfolder. */
		for (size_t i = outer->count; i--;)
			pinfold_project_add_policies(context->user_dir, outer->items[i], &sources);
		pinfold_project_add_policies(context->user_dir,
					     pinfold_facts_get(&context->facts,
							       PINFOLD_FACT_WORKTREES),
					     &sources);
		pinfold_project_add_policies(context->user_dir,
					     pinfold_project_top(&context->facts), &sources);
	}
	if (options->policies)
		pinfold_strv_add_all(&sources, options->policies);
	return pinfold_policy_load(policy, &dirs, &sources, options->mode, err);
}

/* Symbolic links are not resolved here. aliases.c decides which of them to trust. */
static int add_grant(struct pinfold_policy *policy, const struct pinfold_context *context,
		     const struct pinfold_grant_spec *grant, struct pinfold_error *err)
{
	char *path __free = NULL;

	if (!grant->target[0])
		return pinfold_error_set(err, "a grant is empty");
	if (pinfold_grant_takes_path(grant->kind, grant->target)) {
		path = pinfold_path_typed(grant->target,
					  pinfold_facts_get(&context->facts, PINFOLD_FACT_HOME));
		if (!path)
			return pinfold_error_errno(err, "can't find the current folder");
	}
	return pinfold_policy_grant(policy, grant->kind, path ?: grant->target, err);
}

int pinfold_generation_read(struct pinfold_generation *generation,
			    const struct pinfold_context *context,
			    const struct pinfold_setup_options *options, struct pinfold_error *err)
{
	if (load_policies(&generation->policy, context, options, err))
		return -1;
	for (size_t i = 0; i < options->grant_count; i++)
		if (add_grant(&generation->policy, context, &options->grants[i], err))
			return -1;
	if (pinfold_policy_resolve(&generation->policy, &context->facts, &generation->book, err))
		return -1;
	if (context->user_dir)
		pinfold_carry(&(struct pinfold_carrier){ context, &generation->book,
							 &generation->left_behind },
			      &generation->policy);
	pinfold_sources_deny(&generation->policy, &context->facts, &generation->book);
	return 0;
}

int pinfold_generation_check_rereadable(const struct pinfold_strv *policies,
					struct pinfold_error *err)
{
	struct stat status;

	/* A pipe would now read as an empty policy, and its restrictions would be gone. */
	pinfold_strv_for_each(policy, policies)
		if (pinfold_policy_is_file(policy) && !stat(policy, &status) &&
		    !S_ISREG(status.st_mode))
			return pinfold_error_set(err, "%s is not a file that can be read again",
						 policy);
	return 0;
}

int pinfold_generation_reread(struct pinfold_generation *generation,
			      const struct pinfold_context *context,
			      const struct pinfold_setup_options *options,
			      struct pinfold_error *err)
{
	if (pinfold_generation_check_rereadable(options->policies, err) ||
	    pinfold_generation_read(generation, context, options, err))
		return -1;
	return pinfold_aliases_add(&context->facts, context->anchors, &generation->book,
				   &generation->objects, err);
}

void pinfold_generation_copy_rules(struct pinfold_generation *copy,
				   const struct pinfold_generation *model)
{
	*copy = (struct pinfold_generation){ .policy = pinfold_policy_copy(&model->policy) };
	for (size_t i = 0; i < model->book.count; i++)
		pinfold_rulebook_add_copy(&copy->book, model->book.rules[i]);
}

int pinfold_generation_compile(struct pinfold_generation *generation,
			       const struct pinfold_context *context,
			       const struct pinfold_compile_options *options,
			       struct pinfold_error *err)
{
	struct pinfold_compile_options all = options ? *options : (typeof(all)){};

	all.cache = context->table_cache;
	free(generation->table);
	generation->table = pinfold_table_compile(&generation->policy, &generation->book, &all,
						  &generation->table_size, err);
	if (!generation->table)
		return -1;
	pinfold_dfa_view(&generation->dfa, generation->table);
	return 0;
}

struct pinfold_contents pinfold_generation_contents(const struct pinfold_generation *generation)
{
	return (struct pinfold_contents){
		.table = generation->table,
		.table_size = generation->table_size,
		.objects = generation->objects.items,
		.object_count = generation->objects.count,
	};
}

struct pinfold_control_policy
pinfold_generation_for_loader(const struct pinfold_generation *generation)
{
	return (struct pinfold_control_policy){
		.contents = pinfold_generation_contents(generation),
		.rulebook = pinfold_rulebook_to_json(&generation->book),
		.limits = { generation->policy.memory_limit, generation->policy.pids_limit },
	};
}

void pinfold_generation_replace(struct pinfold_generation *generation,
				struct pinfold_generation *next)
{
	next->number = generation->number + 1;
	pinfold_generation_release(generation);
	*generation = *next;
	*next = (struct pinfold_generation){};
}

void pinfold_generation_release(struct pinfold_generation *generation)
{
	pinfold_objects_clear(&generation->objects);
	pinfold_rulebook_release(&generation->book);
	pinfold_policy_release(&generation->policy);
	pinfold_strv_clear(&generation->left_behind);
	free(pinfold_take(generation->table));
}
