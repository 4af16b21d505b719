// SPDX-License-Identifier: GPL-2.0-only
#include "survey/setup.h"

#include "reader/load.h"
#include "rules/glob.h"
#include "survey/aliases.h"
#include "util/lookup.h"
#include "survey/private.h"
#include "survey/project.h"
#include "git/worktrees.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

/* Adds the policy and the saved grants of the work tree at @top, if there are any. */
static void add_project_policies(const struct pinfold_setup *setup, const char *top,
				 struct pinfold_strv *sources)
{
	static const char *const endings[] = { PINFOLD_PROJECT_POLICY, PINFOLD_PROJECT_SAVED };
	char *name __free = top ? pinfold_project_name_of(top) : NULL;

	for (size_t i = 0; name && i < ARRAY_SIZE(endings); i++) {
		char *path __free = pinfold_project_file(setup->user_dir, name, endings[i]);

		if (!access(path, F_OK))
			pinfold_strv_add_unique(sources, path);
	}
}

/* Any folder can claim to be a project's worktree, so it gets no grants. Nor may it lose denies. */
static int refuse_stray_worktree(const struct pinfold_setup *setup,
				 const struct pinfold_repository *repository,
				 struct pinfold_error *err)
{
	struct pinfold_strv policies __strv = {};
	char *project __free = NULL;

	if (!setup->user_dir || !repository->unproven ||
	    !strcmp(repository->git_dir, repository->common_dir))
		return 0;
	project = pinfold_worktrees_main(pinfold_anchors_root(setup->anchors), repository);
	add_project_policies(setup, project, &policies);
	if (!policies.count)
		return 0;
	return pinfold_error_set(
		err,
		"%s has a policy, but doesn't list %s as its worktree; if you moved that, run `git worktree repair` in it",
		project, repository->top);
}

static int load_policies(struct pinfold_setup *setup, const struct pinfold_setup_request *request,
			 struct pinfold_error *err)
{
	const struct pinfold_policy_dirs dirs = {
		.presets = PINFOLD_PRESET_DIR,
		.admin = PINFOLD_ADMIN_DIR,
		.user = setup->user_dir,
	};
	struct pinfold_strv sources __strv = {};

	if (request->command && pinfold_policy_exists(&dirs, basename(request->command)))
		pinfold_strv_add(&sources, basename(request->command));
	if (setup->user_dir) {
		add_project_policies(setup,
				     pinfold_facts_get(&setup->facts, PINFOLD_FACT_WORKTREES),
				     &sources);
		add_project_policies(setup, pinfold_project_top(&setup->facts), &sources);
	}
	if (request->policies)
		pinfold_strv_add_all(&sources, request->policies);
	return pinfold_policy_load(&setup->policy, &dirs, &sources, request->mode, err);
}

/* Links are left for the aliases, which know the ones to trust. */
static int add_grant(struct pinfold_setup *setup, const struct pinfold_setup_grant *grant,
		     struct pinfold_error *err)
{
	char *path __free = NULL;

	if (!grant->target[0])
		return pinfold_error_set(err, "a grant is empty");
	if (grant->kind == PINFOLD_GRANT_READ || grant->kind == PINFOLD_GRANT_WRITE ||
	    (grant->kind == PINFOLD_GRANT_SOCKET && grant->target[0] != '@')) {
		path = pinfold_path_typed(grant->target,
					  pinfold_facts_get(&setup->facts, PINFOLD_FACT_HOME));
		if (!path)
			return pinfold_error_errno(err, "can't find the current folder");
	}
	return pinfold_policy_grant(&setup->policy, grant->kind, path ?: grant->target, err);
}

/* A container may have the host's files mounted anywhere. Pinfold's own keep their names. */
static void anchor_own_files(struct pinfold_setup *setup, enum pinfold_fact fact)
{
	pinfold_strv_for_each(path, &setup->facts.values[fact]) {
		int fd = open(path, O_PATH | O_CLOEXEC);

		if (fd >= 0)
			pinfold_objects_add(&setup->objects, PINFOLD_OBJECT_ANCHOR, fd, path);
	}
}

static int read_rules(struct pinfold_setup *setup, const struct pinfold_setup_request *request,
		      struct pinfold_error *err)
{
	if (load_policies(setup, request, err))
		return -1;
	for (size_t i = 0; i < request->grant_count; i++)
		if (add_grant(setup, &request->grants[i], err))
			return -1;
	return pinfold_policy_resolve(&setup->policy, &setup->facts, &setup->book, err);
}

static int survey(struct pinfold_setup *setup, const struct pinfold_setup_request *request,
		  struct pinfold_repository *repository, struct pinfold_error *err)
{
	const struct pinfold_survey_options options = {
		.purpose = request->purpose,
		.workspace = request->workspace,
		.tmpdir = request->tmpdir,
		.user = request->user,
	};
	char *project __free = NULL;

	if (pinfold_facts_survey(&setup->facts, pinfold_anchors_root(setup->anchors), &options,
				 repository, err))
		return -1;
	if (request->purpose == PINFOLD_PURPOSE_LOAD)
		return 0;
	setup->owns_tmpdir = request->purpose == PINFOLD_PURPOSE_RUN;
	setup->user_dir = pinfold_facts_user_dir(&setup->facts);
	project = pinfold_project_name(&setup->facts);
	setup->project_policy = pinfold_project_file(setup->user_dir, project,
						     PINFOLD_PROJECT_POLICY);
	setup->saved_policy = pinfold_project_file(setup->user_dir, project, PINFOLD_PROJECT_SAVED);
	return 0;
}

int pinfold_setup_prepare(struct pinfold_setup *setup, const struct pinfold_setup_request *request,
			  struct pinfold_error *err)
{
	struct pinfold_repository repository __repository = {};

	/* Each object is a descriptor until the kernel has it. */
	pinfold_file_raise_limit();
	setup->anchors = pinfold_anchors_open(request->inside, err);
	if (!setup->anchors || survey(setup, request, &repository, err) ||
	    refuse_stray_worktree(setup, &repository, err) || read_rules(setup, request, err))
		return -1;
	if (request->inside) {
		anchor_own_files(setup, PINFOLD_FACT_PINFOLD_FILES);
		anchor_own_files(setup, PINFOLD_FACT_PINFOLD_DATA);
	}

	if (pinfold_anchors_choose(setup->anchors, &setup->facts, &setup->book, &setup->objects,
				   err) ||
	    pinfold_aliases_add(&setup->facts, setup->anchors, &setup->book, &setup->objects, err))
		return -1;
	if (request->purpose == PINFOLD_PURPOSE_RUN) {
		if (pinfold_objects_add_streams(&setup->objects, err))
			return -1;
		setup->table_cache = pinfold_private_tables(&setup->facts,
							    pinfold_anchors_root(setup->anchors));
	}
	if (setup->objects.count > PINFOLD_OBJECTS_MAX)
		return pinfold_error_set(err, "%zu mounts and hard links are past the limit of %d",
					 setup->objects.count, PINFOLD_OBJECTS_MAX);
	return 0;
}

int pinfold_setup_check_rereadable(const struct pinfold_strv *policies, struct pinfold_error *err)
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

int pinfold_setup_reread(struct pinfold_setup *next, const struct pinfold_setup *setup,
			 const struct pinfold_setup_request *request, struct pinfold_error *err)
{
	*next = *setup;
	next->policy = (struct pinfold_policy){};
	next->book = (struct pinfold_rulebook){};
	next->objects = (struct pinfold_objects){};
	next->table = NULL;
	if (pinfold_setup_check_rereadable(request->policies, err) ||
	    read_rules(next, request, err))
		return -1;
	return pinfold_aliases_add(&next->facts, next->anchors, &next->book, &next->objects, err);
}

int pinfold_setup_compile(struct pinfold_setup *setup,
			  const struct pinfold_compile_options *options, struct pinfold_error *err)
{
	struct pinfold_compile_options all = options ? *options : (typeof(all)){};

	all.cache = setup->table_cache;
	free(setup->table);
	setup->table = pinfold_table_compile(&setup->policy, &setup->book, &all, &setup->table_size,
					     err);
	return setup->table ? 0 : -1;
}

struct pinfold_contents pinfold_setup_contents(const struct pinfold_setup *setup)
{
	return (struct pinfold_contents){
		.table = setup->table,
		.table_size = setup->table_size,
		.objects = setup->objects.items,
		.object_count = setup->objects.count,
	};
}

struct pinfold_control_policy pinfold_setup_for_daemon(const struct pinfold_setup *setup)
{
	return (struct pinfold_control_policy){
		.contents = pinfold_setup_contents(setup),
		.rulebook = pinfold_rulebook_to_json(&setup->book),
		.limits = { setup->policy.memory_limit, setup->policy.pids_limit },
	};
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
	const struct pinfold_policy *policy = &setup->policy;
	json_t *policies = pinfold_json_from_strv(&policy->names);
	json_t *model_hosts = json_array(), *about;

	for (size_t i = 0; i < policy->hosts.count; i++)
		if (policy->hosts.rules[i].model)
			json_array_append_new(model_hosts,
					      pinfold_text_json(policy->hosts.rules[i].text));

	about = pinfold_must(json_pack("{s:s, s:o, s:o, s:b}", "mode",
				       pinfold_mode_name(policy->mode), "policies", policies,
				       "model_hosts", model_hosts, "respond", policy->respond));
	set_fact(about, "workspace", &setup->facts, PINFOLD_FACT_WORKSPACE);
	set_fact(about, "home", &setup->facts, PINFOLD_FACT_HOME);
	set_fact(about, "tmpdir", &setup->facts, PINFOLD_FACT_TMPDIR);
	set_fact(about, "cache", &setup->facts, PINFOLD_FACT_CACHE);
	set_fact(about, "state", &setup->facts, PINFOLD_FACT_STATE);
	json_object_set_new(about, "policy_files", pinfold_json_from_strv(&policy->files));
	return about;
}

static char *resolve(const struct pinfold_setup *setup, const char *path)
{
	char *absolute __free = pinfold_path_absolute(path);

	return pinfold_path_resolve(pinfold_anchors_root(setup->anchors), absolute ?: path, NULL);
}

char *pinfold_setup_name(const struct pinfold_setup *setup, const char *path)
{
	char *resolved __free = resolve(setup, path);
	char *name __free = pinfold_anchors_name(setup->anchors, resolved);
	bool folder = pinfold_text_ends(path, "/") ||
		      pinfold_path_is_folder(pinfold_anchors_root(setup->anchors), resolved);

	return pinfold_format("%s%s", name, folder && name[1] ? "/" : "");
}

char *pinfold_setup_name_to_grant(const struct pinfold_setup *setup, const char *path,
				  struct pinfold_error *err)
{
	struct pinfold_strv links __strv = {};
	char *target __free = pinfold_path_resolve(pinfold_anchors_root(setup->anchors), path,
						   &links);
	const char *untrusted = pinfold_aliases_untrusted(&setup->facts, setup->anchors,
							  &setup->book, &links);

	if (!untrusted)
		return pinfold_setup_name(setup, target);
	pinfold_error_set(err, "not following %s, which an agent could have made; name %s",
			  untrusted, target);
	return NULL;
}

const char *pinfold_setup_alias(const struct pinfold_setup *setup, const char *path)
{
	char *resolved __free = resolve(setup, path);
	int fd __close = pinfold_path_open(pinfold_anchors_root(setup->anchors), resolved, O_PATH);

	return pinfold_objects_find(&setup->objects, PINFOLD_OBJECT_ALIAS, fd);
}

void pinfold_setup_release_rules(struct pinfold_setup *setup)
{
	pinfold_objects_clear(&setup->objects);
	pinfold_rulebook_release(&setup->book);
	pinfold_policy_release(&setup->policy);
	free(pinfold_take(setup->table));
}

void pinfold_setup_release(struct pinfold_setup *setup)
{
	if (setup->owns_tmpdir)
		pinfold_private_remove(&setup->facts);
	if (setup->anchors)
		pinfold_anchors_close(setup->anchors);
	pinfold_setup_release_rules(setup);
	pinfold_facts_release(&setup->facts);
	free(setup->table_cache);
	free(setup->user_dir);
	free(setup->project_policy);
	free(setup->saved_policy);
	*setup = (struct pinfold_setup){};
}
