// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/known.h"

#include "compiler/predict.h"
#include "git/repository.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"

/* Where a held file lies in a work tree, and the repositories whose commits count for it. */
struct place {
	const char *name; /* NULL if it lies in none */
	struct pinfold_held_repository *repositories[2]; /* its own and the workspace's, or NULL */
};

static char *key_of(const char *path, unsigned int mode, const char *id)
{
	return pinfold_format("%o %s %s", mode, id, path);
}

void pinfold_known_add(struct pinfold_known *known, const char *path,
		       const struct pinfold_held_file *file)
{
	struct pinfold_strv ids __strv = {};

	known->had = known->had ?: pinfold_must(json_object());
	pinfold_held_file_ids(file, &ids);
	for (size_t i = 0; i < ids.count; i++) {
		char *key __free = key_of(path, pinfold_git_mode(file->mode), ids.items[i]);

		json_object_set_new_nocheck(known->had, key, json_true());
	}
}

bool pinfold_known_had(const struct pinfold_known *known, const char *path, unsigned int mode,
		       const char *id)
{
	char *key __free = key_of(path, mode, id);

	return json_object_get(known->had, key);
}

static bool had_file(const struct pinfold_known *known, const char *path,
		     const struct pinfold_held_file *file)
{
	char id[PINFOLD_GIT_ID_SIZE];

	pinfold_object_name("blob", &file->content, true, id);
	return pinfold_known_had(known, path, pinfold_git_mode(file->mode), id);
}

static bool is_protected(const struct pinfold_known *known, const char *path, mode_t mode)
{
	const struct pinfold_dfa *dfa = known->repositories->rules->dfa;
	unsigned int rights = pinfold_predict_rights(dfa, path);

	return rights & (PINFOLD_RIGHT_PROTECT | PINFOLD_RIGHT_GUARD) ||
	       (S_ISLNK(mode) && rights & (PINFOLD_RIGHT_LEAD | PINFOLD_RIGHT_PLAIN));
}

/*
 * A label can put the top of a work tree anywhere. So a repository counts only if it has the name
 * protected too: what labels commit under other names isn't tracked.
 */
static struct place find_place(struct pinfold_known *known,
			       const struct pinfold_held_record *record, mode_t mode)
{
	struct pinfold_held_repositories *all = known->repositories;
	struct pinfold_repository around __repository = {};
	struct place place = {};

	pinfold_repository_find(&around, all->root, record->project);
	if (!around.top)
		return place;
	place.name = pinfold_path_within(record->path, around.top) + 1;
	place.repositories[1] = pinfold_held_repositories_main(all);
	place.repositories[0] = pinfold_held_repositories_get(all, around.common_dir);
	for (size_t i = 0; i < ARRAY_SIZE(place.repositories); i++) {
		const char *top = place.repositories[i] ? place.repositories[i]->top : NULL;
		char *twin __free = top ? pinfold_path_join(top, place.name) : NULL;

		if (!twin || !is_protected(known, twin, mode) ||
		    (i && place.repositories[0] == place.repositories[1]))
			place.repositories[i] = NULL;
		else
			pinfold_foreign_trust(&place.repositories[i]->foreign, &record->earlier,
					      place.name);
	}
	return place;
}

static bool is_committed(struct pinfold_held_repository *repository, const char *name,
			 const struct pinfold_held_file *file)
{
	struct pinfold_strv ids __strv = {}, own __strv = {};

	pinfold_held_file_ids(file, &ids);
	pinfold_strv_for_each(id, &ids)
		if (!pinfold_foreign_has(&repository->foreign, id, name))
			pinfold_strv_add(&own, id);
	return pinfold_own_commits_have(&repository->own, name, pinfold_git_mode(file->mode), &own);
}

/* A new worktree gets copies of the project's untracked settings and hooks. */
static bool is_copy(struct pinfold_known *known, const struct pinfold_held_record *record,
		    const char *top, const char *name)
{
	char *twin __free = pinfold_path_join(top, name);
	struct pinfold_held_record key = { .path = twin }, other __held_record = {};
	struct pinfold_held_file file __held_file = {};
	struct pinfold_error ignored;

	/* Git's own files name others by relative paths, which are protected only where they were. */
	if (!(pinfold_predict_rights(known->repositories->rules->dfa, twin) &
	      PINFOLD_RIGHT_PROTECT))
		return false;
	if (had_file(known, twin, &record->held))
		return true;
	/* A name with no record holds nothing of a label's. */
	return !pinfold_held_record_read(known->repositories->store, &key, &other) &&
	       !pinfold_held_file_load(&file, known->tree, twin, &ignored) &&
	       pinfold_held_file_equal(&file, &record->held);
}

/* Otherwise the label could write the link's target, which would then be read under this name. */
static bool leads_to_protected(const struct pinfold_known *known,
			       const struct pinfold_held_record *record)
{
	char *folder __free = pinfold_path_parent(record->path);
	char *joined __free = pinfold_path_join(folder, record->held.content.data);
	struct pinfold_strv links __strv = {};
	char *target __free = pinfold_path_resolve(known->repositories->root, joined, &links);
	unsigned int rights = pinfold_predict_rights(known->repositories->rules->dfa, target);

	return !links.count && rights & PINFOLD_RIGHT_PROTECT;
}

bool pinfold_known_has(struct pinfold_known *known, const struct pinfold_held_record *record)
{
	struct place place;

	if (had_file(known, record->path, &record->held))
		return true;
	if (S_ISLNK(record->held.mode) && !leads_to_protected(known, record))
		return false;
	place = find_place(known, record, record->held.mode);
	for (size_t i = 0; i < ARRAY_SIZE(place.repositories); i++)
		if (place.repositories[i] &&
		    (is_copy(known, record, place.repositories[i]->top, place.name) ||
		     is_committed(place.repositories[i], place.name, &record->held)))
			return true;
	return false;
}

enum pinfold_removal pinfold_known_judge_removal(struct pinfold_known *known,
						 const struct pinfold_held_record *record)
{
	struct place place = find_place(known, record, record->earlier.mode);

	for (size_t i = 0; i < ARRAY_SIZE(place.repositories); i++) {
		struct pinfold_held_repository *repository = place.repositories[i];

		if (repository && is_committed(repository, place.name, &record->earlier))
			return pinfold_own_commits_lack(&repository->own, place.name) ?
				       PINFOLD_REMOVAL_KNOWN :
				       PINFOLD_REMOVAL_NEW;
	}
	return PINFOLD_REMOVAL_LOSES;
}

void pinfold_known_clear(struct pinfold_known *known)
{
	json_decref(known->had);
}
