// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/projects.h"

#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

void pinfold_projects_clear(struct pinfold_projects *projects)
{
	for (size_t i = 0; i < projects->count; i++) {
		pinfold_repository_clear(&projects->all[i]->repository);
		for (int moment = 0; moment < PINFOLD_MOMENTS; moment++)
			pinfold_tracked_clear(&projects->all[i]->indexes[moment]);
		free(projects->all[i]);
	}
	for (size_t i = 0; i < projects->refs_count; i++)
		pinfold_refs_free(projects->refs[i]);
	free(projects->all);
	free(projects->refs);
	free(projects->places);
	json_decref(projects->folders);
	pinfold_tree_leave(&projects->account->tree);
}

bool pinfold_projects_is_git_data(const struct pinfold_projects *projects, const char *path)
{
	const char *top = pinfold_facts_get(projects->facts, PINFOLD_FACT_REPOSITORY);
	/* A work tree may itself lie in a folder whose name ends in .git. */
	const char *rest = (top ? pinfold_path_within(path, top) : NULL) ?: path;

	return strstr(rest, ".git/") || pinfold_text_ends(rest, "/.git") ||
	       (rest == path &&
		pinfold_path_among(path, &projects->facts->values[PINFOLD_FACT_GIT_DIRS]));
}

static bool ever_had(struct pinfold_account *account, const char *folder, const char *name)
{
	return pinfold_state_change(account, folder, name) ||
	       pinfold_state_mode(account, PINFOLD_AT_END, folder, name);
}

/* Where the file @name in @folder pointed at the launch, after @prefix; or NULL. */
static char *old_pointer(struct pinfold_account *account, const char *folder, const char *name,
			 const char *prefix)
{
	char *text __free = pinfold_state_read(account, PINFOLD_AT_LAUNCH, folder, name);

	if (!text || !pinfold_text_starts(text, prefix))
		return NULL;
	text[strcspn(text, "\r\n")] = '\0';
	return pinfold_path_settle(account->tree.root, folder, text + strlen(prefix));
}

static void find_repository(struct pinfold_repository *repository, struct pinfold_account *account,
			    const char *top)
{
	char *git_dir __free = NULL, *common_dir __free = NULL;

	pinfold_repository_find(repository, account->tree.root, top);
	if (repository->top && !strcmp(repository->top, top))
		return;
	pinfold_repository_clear(repository);
	repository->top = pinfold_strdup(top);

	/* The commits of a worktree or a submodule outlast its folder. */
	git_dir = old_pointer(account, top, ".git", "gitdir: ");
	if (!git_dir)
		return;
	common_dir = old_pointer(account, git_dir, "commondir", "") ?: pinfold_strdup(git_dir);
	if (pinfold_repository_is_at(account->tree.root, common_dir)) {
		repository->git_dir = pinfold_take(git_dir);
		repository->common_dir = pinfold_take(common_dir);
	}
}

static enum pinfold_folder_kind kind_of(struct pinfold_account *account, const char *folder)
{
	enum pinfold_folder_kind kind = pinfold_product_folder(basename(folder));

	for (const struct pinfold_folder_mark *mark = pinfold_folder_marks; !kind && mark->name;
	     mark++)
		if (ever_had(account, folder, mark->name))
			kind = mark->kind;
	return kind;
}

/* Turns @place, which is that of @folder's parent, into that of @folder. */
static void enter(struct pinfold_projects *projects, const char *folder,
		  struct pinfold_place *place)
{
	const char *workspace = projects->account->workspace;
	bool is_top = ever_had(projects->account, folder, ".git");

	if (is_top) {
		place->project = pinfold_alloc(1, sizeof(*place->project));
		*pinfold_append(projects->all, projects->count) = place->project;
		find_repository(&place->project->repository, projects->account, folder);
	}
	/* A project is no product for lying in ~/build, but one in node_modules is. */
	if (pinfold_path_within(workspace, folder) ||
	    (is_top && !pinfold_path_within(folder, workspace))) {
		place->kind = PINFOLD_FOLDER_PLAIN;
	} else if (!place->kind && !is_top) {
		place->kind = kind_of(projects->account, folder);
		place->kind_length = strlen(folder);
	} else if (place->kind == PINFOLD_FOLDER_PACKAGES &&
		   pinfold_product_folder(basename(folder)) == PINFOLD_FOLDER_CACHE) {
		place->kind = PINFOLD_FOLDER_CACHE;
	}
}

struct pinfold_place pinfold_projects_place(struct pinfold_projects *projects, const char *path)
{
	size_t length = strrchr(path, '/') - path;
	json_t *known = json_object_getn(projects->folders, path, length);
	struct pinfold_place place = {};
	char *folder __free = NULL;

	if (known)
		return projects->places[json_integer_value(known)];
	if (!length)
		return place;
	folder = pinfold_strndup(path, length);
	place = pinfold_projects_place(projects, folder);
	enter(projects, folder, &place);
	if (!projects->folders)
		projects->folders = pinfold_must(json_object());
	json_object_set_new_nocheck(projects->folders, folder, json_integer(projects->place_count));
	*pinfold_append(projects->places, projects->place_count) = place;
	return place;
}

static void read_index(struct pinfold_account *account, const struct pinfold_repository *repository,
		       enum pinfold_moment moment, struct pinfold_tracked *index)
{
	int fd __close = pinfold_state_open(account, moment, repository->git_dir, "index");
	int folder __close = pinfold_path_open(account->tree.root, repository->common_dir,
					       O_PATH | O_DIRECTORY);
	size_t hash_size = fd < 0 ? 0 : pinfold_repository_hash_size(folder);

	/* Only git can join a split index, and only today's. That is the best guess for both. */
	if (hash_size && pinfold_tracked_read_index(index, fd, hash_size))
		pinfold_tracked_list_index(index, repository->git_dir);
}

const struct pinfold_tracked *pinfold_projects_index(struct pinfold_projects *projects,
						     struct pinfold_project *project,
						     enum pinfold_moment moment)
{
	static const struct pinfold_tracked none;

	if (!pinfold_project_has_git(project))
		return &none;
	if (!project->has_read[moment])
		read_index(projects->account, &project->repository, moment,
			   &project->indexes[moment]);
	project->has_read[moment] = true;
	return &project->indexes[moment];
}

struct pinfold_refs *pinfold_projects_refs(struct pinfold_projects *projects,
					   const char *common_dir)
{
	struct pinfold_refs *refs;

	for (size_t i = 0; i < projects->refs_count; i++)
		if (!strcmp(projects->refs[i]->common_dir, common_dir))
			return projects->refs[i];
	refs = pinfold_refs_read(projects->account, common_dir);
	*pinfold_append(projects->refs, projects->refs_count) = refs;
	return refs;
}
