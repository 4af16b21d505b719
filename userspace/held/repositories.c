// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/repositories.h"

#include <glob.h>
#include <inttypes.h>

#include "git/new_commits.h"
#include "git/repository.h"
#include "keeper/scope.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define REPOSITORIES_MAX 1024
#define MARKER "tips."
#define MARKER_BYTES_MAX (256 << 20)

static void list_markers(const struct pinfold_held_repository *repository, glob_t *markers)
{
	char *folder __free = pinfold_glob_escape(repository->foreign.folder);
	char *pattern __free = pinfold_format("%s/" MARKER "*[0-9a-f]", folder);

	glob(pattern, 0, NULL, markers);
}

/* A marker has a line "ID NAME" for each tip. One that can't be read trusts nothing. */
static void inherit_marker(struct pinfold_held_repository *repository)
{
	glob_t markers __cleanup(globfree) = {};
	char *lines __free = NULL;

	list_markers(repository, &markers);
	if (!markers.gl_pathc)
		return;
	lines = pinfold_file_read(AT_FDCWD, markers.gl_pathv[0], MARKER_BYTES_MAX, NULL);
	json_object_clear(repository->tips);
	for (char *rest = lines, *name; (name = strsep(&rest, "\n"));) {
		const char *id = strsep(&name, " ");

		if (name)
			json_object_set_new_nocheck(repository->tips, name,
						    json_string_nocheck(id));
	}
}

static void mark(struct pinfold_held_repositories *all, struct pinfold_held_repository *repository)
{
	struct pinfold_buffer lines __buffer = {};
	struct pinfold_error err;
	char *path __free = NULL;
	const char *name;
	json_t *id;

	if (repository->marked)
		return;
	repository->marked = true;
	json_object_foreach(repository->tips, name, id)
		pinfold_buffer_printf(&lines, "%s %s\n", json_string_value(id), name);
	/* Without a store nothing can be held either, so no run would ask whose the commits are. */
	if (pinfold_held_store_join(all->store, &err))
		return;
	path = pinfold_format("%s/" MARKER "%" PRIx64, repository->foreign.folder, all->store->run);
	pinfold_held_store_save(path, &lines, !repository->made, &err);
}

void pinfold_held_repositories_unmark(struct pinfold_held_repositories *all,
				      const struct pinfold_held_repository *repository)
{
	glob_t markers __cleanup(globfree) = {};

	list_markers(repository, &markers);
	for (size_t i = 0; i < markers.gl_pathc; i++) {
		uint64_t run = strtoull(strrchr(markers.gl_pathv[i], '.') + 1, NULL, 16);

		if (run == all->store->run || !pinfold_held_store_is_alive(all->store, run))
			unlink(markers.gl_pathv[i]);
	}
	rmdir(repository->foreign.folder);
}

bool pinfold_held_repository_locate(struct pinfold_held_repository *repository)
{
	char *link __free = pinfold_format("/proc/self/fd/%d", repository->folder);
	char git_dir[PINFOLD_PATH_MAX] = "";
	struct stat status;

	if (!fstat(repository->folder, &status) && !status.st_nlink)
		return false;
	if (readlink(link, git_dir, sizeof(git_dir) - 1) > 0) {
		free(repository->git_dir);
		repository->reader.git_dir = repository->git_dir = pinfold_strdup(git_dir);
	}
	return true;
}

static void free_repository(struct pinfold_held_repository *repository)
{
	pinfold_own_commits_clear(&repository->own);
	pinfold_object_reader_clear(&repository->reader);
	pinfold_foreign_clear(&repository->foreign);
	json_decref(repository->tips);
	pinfold_closep(&repository->folder);
	free(repository->git_dir);
	free(repository->top);
	free(repository);
}

/* Test suites make and remove repositories by the hundred. */
static void forget_deleted(struct pinfold_held_repositories *all)
{
	for (size_t i = all->count; i--;) {
		if (pinfold_held_repository_locate(all->items[i]))
			continue;
		pinfold_held_repositories_unmark(all, all->items[i]);
		free_repository(all->items[i]);
		all->items[i] = all->items[--all->count];
	}
}

static bool is_main(const struct pinfold_held_repositories *all, const char *git_dir)
{
	return pinfold_strv_contains(&all->rules->facts->values[PINFOLD_FACT_GIT_DIRS], git_dir);
}

static char *find_top(const struct pinfold_held_repositories *all, const char *git_dir)
{
	const struct pinfold_facts *facts = all->rules->facts;

	if (!is_main(all, git_dir))
		return pinfold_repository_work_tree(all->root, git_dir);
	return pinfold_strdup(pinfold_facts_get(facts, PINFOLD_FACT_REPOSITORY) ?:
				      pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE));
}

/* In this order, it sees either the marker of a run that has moved a ref, or what that saved. */
static void read_own_commits(struct pinfold_held_repository *repository)
{
	repository->since = time(NULL);
	repository->tips = pinfold_must(json_object());
	if (!repository->made && pinfold_git_list_tips(&repository->reader, repository->tips))
		json_object_clear(repository->tips);
	pinfold_object_reader_rest(&repository->reader);
	inherit_marker(repository);
	if (pinfold_foreign_load(&repository->foreign))
		json_object_clear(repository->tips);
	pinfold_own_commits_init(&repository->own, &repository->reader, repository->tips,
				 repository->foreign.set);
}

static struct pinfold_held_repository *add(struct pinfold_held_repositories *all,
					   const char *git_dir)
{
	struct pinfold_held_repository *repository = pinfold_alloc(1, sizeof(*repository));

	forget_deleted(all);
	repository->folder = pinfold_path_open(all->root, git_dir, O_PATH | O_DIRECTORY);
	if (all->count == REPOSITORIES_MAX || repository->folder < 0 ||
	    pinfold_foreign_init(&repository->foreign, all->store, git_dir)) {
		free_repository(repository);
		return NULL;
	}
	repository->reader.git_dir = repository->git_dir = pinfold_strdup(git_dir);
	repository->made = pinfold_held_is_new(all->rules, git_dir);
	repository->top = repository->made ? NULL : find_top(all, git_dir);
	read_own_commits(repository);
	return *pinfold_append(all->items, all->count) = repository;
}

static bool is_kept(const struct pinfold_held_repositories *all, const char *git_dir)
{
	return pinfold_scope_keeps(&(struct pinfold_scope){ all->rules->dfa, NULL }, git_dir, true);
}

struct pinfold_held_repository *pinfold_held_repositories_get(struct pinfold_held_repositories *all,
							      const char *git_dir)
{
	struct stat wanted, status;

	if (pinfold_path_stat(all->root, git_dir, &wanted))
		return NULL;
	for (size_t i = 0; i < all->count; i++)
		if (!fstat(all->items[i]->folder, &status) && status.st_ino == wanted.st_ino &&
		    status.st_dev == wanted.st_dev)
			return all->items[i];
	return is_kept(all, git_dir) || pinfold_held_is_new(all->rules, git_dir) ?
		       add(all, git_dir) :
		       NULL;
}

/* The common git folder is the last of these facts. */
static const char *main_git_dir(const struct pinfold_held_repositories *all)
{
	const struct pinfold_strv *git_dirs = &all->rules->facts->values[PINFOLD_FACT_GIT_DIRS];

	return git_dirs->count ? git_dirs->items[git_dirs->count - 1] : NULL;
}

struct pinfold_held_repository *
pinfold_held_repositories_main(struct pinfold_held_repositories *all)
{
	return main_git_dir(all) ? pinfold_held_repositories_get(all, main_git_dir(all)) : NULL;
}

void pinfold_held_repositories_start(struct pinfold_held_repositories *all)
{
	const char *git_dir = main_git_dir(all);

	if (git_dir && !is_kept(all, git_dir) && add(all, git_dir))
		mark(all, all->items[0]);
}

static bool may_be_in_git_folder(const struct pinfold_held_rules *rules, const char *path)
{
	return strstr(path, ".git/") ||
	       pinfold_path_among(path, &rules->facts->values[PINFOLD_FACT_GIT_DIRS]);
}

bool pinfold_held_may_be_git_folder(const struct pinfold_held_rules *rules, const char *folder)
{
	return pinfold_text_ends(folder, ".git") || may_be_in_git_folder(rules, folder);
}

static void mark_folder(struct pinfold_held_repositories *all, const char *git_dir)
{
	struct pinfold_held_repository *repository = pinfold_held_repositories_get(all, git_dir);

	if (repository)
		mark(all, repository);
}

/* Marks each folder above @path that is a git folder, or could come to be one with this change. */
static void mark_above(struct pinfold_held_repositories *all, const char *path)
{
	char *folder __free = pinfold_path_parent(path);
	char *objects __free = pinfold_format("%s/objects", folder);

	if (!may_be_in_git_folder(all->rules, objects))
		return;
	if (pinfold_text_ends(folder, ".git") || !strcmp(path, objects) ||
	    (!pinfold_text_ends(folder, "/lfs") && !access(objects, F_OK)))
		mark_folder(all, folder);
	mark_above(all, folder);
}

/* The usual change, which is worth telling without a look at the disk. */
static bool is_among_marked_objects(const struct pinfold_held_repositories *all, const char *path)
{
	for (size_t i = 0; i < all->count; i++) {
		const char *rest = pinfold_path_within(path, all->items[i]->git_dir);

		if (rest && all->items[i]->marked && pinfold_text_starts(rest, "/objects/"))
			return true;
	}
	return false;
}

/* `git status` saves the index, and moves no ref. */
static bool is_index(const char *path)
{
	return (pinfold_text_ends(path, "/index") || pinfold_text_ends(path, "/index.lock")) &&
	       !strstr(path, "/refs/");
}

void pinfold_held_repositories_notice(struct pinfold_held_repositories *all, const char *path,
				      bool in_place)
{
	if (*path != '/' || !may_be_in_git_folder(all->rules, path) ||
	    (!in_place && (is_index(path) || is_among_marked_objects(all, path))))
		return;
	/* The file may have a second name in the workspace's git folder. */
	if (in_place && main_git_dir(all))
		mark_folder(all, main_git_dir(all));
	mark_above(all, path);
}

void pinfold_held_repositories_rest(struct pinfold_held_repositories *all)
{
	for (size_t i = 0; i < all->count; i++) {
		pinfold_object_reader_rest(&all->items[i]->reader);
		pinfold_foreign_save(&all->items[i]->foreign, &(struct pinfold_error){});
	}
}

void pinfold_held_repositories_clear(struct pinfold_held_repositories *all)
{
	while (all->count)
		free_repository(all->items[--all->count]);
	free(all->items);
}
