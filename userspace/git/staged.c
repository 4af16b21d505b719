// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/staged.h"

#include "git/plumbing.h"
#include "git/repository.h"
#include "rules/rulebook.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/lookup.h"

#define INDEXES_MAX 256

bool pinfold_git_entry_is_protected(const struct pinfold_rights_source *source, const char *path,
				    unsigned int mode)
{
	unsigned int rights = source->rights_of(source->data, path);

	/* A symbolic link on the way to a protected name would redirect that name. */
	return (rights & PINFOLD_RIGHTS_KEPT && mode != PINFOLD_GIT_MODE_SUBMODULE) ||
	       (rights & (PINFOLD_RIGHT_LEAD | PINFOLD_RIGHT_PLAIN) && S_ISLNK(mode));
}

/* Returns each protected path of the index in @git_dir, with its "MODE HASH STAGE". */
static json_t *list_protected(const struct pinfold_staged *staged, const char *git_dir,
			      const char *top)
{
	static const char *const args[] = { "ls-files", "--stage", "-z", NULL };
	char *index __free = pinfold_path_join(git_dir, "index"), *list __free = NULL;
	json_t *entries = pinfold_must(json_object());
	struct pinfold_buffer path __buffer = {};
	size_t size;

	if (!top || access(index, F_OK))
		return entries;
	list = pinfold_git_query(git_dir, args, -1, &size);
	pinfold_buffer_printf(&path, "%s/", top);
	for (char *entry = list, *name; list && entry < list + size;
	     entry = name + strlen(name) + 1) {
		name = strchrnul(entry, '\t');
		*name++ = '\0';
		path.length = strlen(top) + 1;
		pinfold_buffer_puts(&path, name);
		if (pinfold_git_entry_is_protected(&staged->source, pinfold_buffer_text(&path),
						   strtoul(entry, NULL, 8)))
			json_object_set_new_nocheck(entries, name, json_string(entry));
	}
	return entries;
}

/* Test suites make and remove repositories by the hundred. */
static void forget_deleted(json_t *indexes)
{
	const char *git_dir;
	json_t *entries;
	void *next;

	json_object_foreach_safe(indexes, next, git_dir, entries)
		if (access(git_dir, F_OK))
			json_object_del(indexes, git_dir);
}

void pinfold_staged_add(struct pinfold_staged *staged, const char *git_dir)
{
	char *top __free = NULL;

	if (!staged->indexes)
		staged->indexes = pinfold_must(json_object());
	if (json_object_get(staged->indexes, git_dir))
		return;
	if (json_object_size(staged->indexes) == INDEXES_MAX)
		forget_deleted(staged->indexes);
	if (json_object_size(staged->indexes) == INDEXES_MAX) {
		staged->overflowed = true;
		return;
	}
	top = pinfold_repository_work_tree(staged->root, git_dir);
	json_object_set_new_nocheck(staged->indexes, git_dir, list_protected(staged, git_dir, top));
}

static void visit_entry(pinfold_staged_fn *visit, void *data, const char *top, const char *name,
			const json_t *entry, bool removed)
{
	char id[PINFOLD_GIT_ID_SIZE];
	unsigned int mode;

	if (top && sscanf(json_string_value(entry), "%o %64s", &mode, id) == 2)
		visit(data, top,
		      &(struct pinfold_git_entry){ NULL, name, mode, removed ? NULL : id });
}

void pinfold_staged_visit(const struct pinfold_staged *staged, pinfold_staged_fn *visit, void *data)
{
	const char *git_dir, *name;
	json_t *before, *entry;

	json_object_foreach(staged->indexes, git_dir, before) {
		char *top __free = pinfold_repository_work_tree(staged->root, git_dir);
		json_auto_t *after = list_protected(staged, git_dir, top);

		json_object_foreach(after, name, entry)
			if (!json_equal(entry, json_object_get(before, name)))
				visit_entry(visit, data, top, name, entry, false);
		json_object_foreach(before, name, entry)
			if (!json_object_get(after, name))
				visit_entry(visit, data, top, name, entry, true);
	}
}

void pinfold_staged_clear(struct pinfold_staged *staged)
{
	json_decref(staged->indexes);
}
