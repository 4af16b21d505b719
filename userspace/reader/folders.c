// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/folders.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "util/alloc.h"
#include "util/text.h"

/* detections.yaml sits among the policies, but is not one. */
#define DETECTIONS "detections"

static const char *const suffixes[] = { ".yaml", ".yml" };

/* The length of @file without its YAML suffix, if it has one. */
static size_t stem_length(const char *file)
{
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (pinfold_text_ends(file, suffixes[i]))
			return strlen(file) - strlen(suffixes[i]);
	return strlen(file);
}

bool pinfold_policy_is_file(const char *name)
{
	return strchr(name, '/') || name[stem_length(name)];
}

static void list_folders(const struct pinfold_policy_dirs *dirs, struct pinfold_strv *folders)
{
	if (dirs->presets)
		pinfold_strv_add(folders, dirs->presets);
	if (dirs->admin) {
		pinfold_strv_add(folders, dirs->admin);
		pinfold_strv_take(folders, pinfold_format("%s/presets", dirs->admin));
	}
	if (dirs->user)
		pinfold_strv_add(folders, dirs->user);
}

static void find_in(const char *folder, const char *name, struct pinfold_strv *paths)
{
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *path __free = pinfold_format("%s/%s%s", folder, name, suffixes[i]);

		if (!lstat(path, &status))
			pinfold_strv_add_unique(paths, path);
	}
}

void pinfold_policy_find(const struct pinfold_policy_dirs *dirs, const char *name,
			 struct pinfold_strv *paths)
{
	struct pinfold_strv folders __strv = {};

	if (strchr(name, '/') || !strcmp(name, DETECTIONS))
		return;
	list_folders(dirs, &folders);
	for (size_t i = 0; i < folders.count; i++)
		find_in(folders.items[i], name, paths);
}

bool pinfold_policy_exists(const struct pinfold_policy_dirs *dirs, const char *name)
{
	struct pinfold_strv paths __strv = {};

	pinfold_policy_find(dirs, name, &paths);
	return paths.count;
}

static int list_names(const char *folder, struct pinfold_strv *names)
{
	DIR *dir __closedir = opendir(folder);
	const struct dirent *entry;

	while (dir && (entry = readdir(dir))) {
		char *name __free = pinfold_strndup(entry->d_name, stem_length(entry->d_name));

		if (*entry->d_name != '.' && strcmp(name, entry->d_name) &&
		    strcmp(name, DETECTIONS))
			pinfold_strv_add_unique(names, name);
	}
	pinfold_strv_sort(names);
	return dir || errno == ENOENT ? 0 : -1;
}

void pinfold_policy_list(const struct pinfold_policy_dirs *dirs, struct pinfold_strv *names)
{
	struct pinfold_strv folders __strv = {};

	list_folders(dirs, &folders);
	for (size_t i = 0; i < folders.count; i++)
		list_names(folders.items[i], names);
}

int pinfold_policy_find_all(const char *folder, struct pinfold_strv *paths)
{
	struct pinfold_strv names __strv = {};

	if (list_names(folder, &names))
		return -1;
	for (size_t i = 0; i < names.count; i++)
		find_in(folder, names.items[i], paths);
	return 0;
}

char *pinfold_policy_name_of(const char *path)
{
	const char *file = basename(path);

	return pinfold_strndup(file, stem_length(file));
}
