// SPDX-License-Identifier: GPL-2.0-or-later
#include "learn/needs.h"

#include <string.h>

#include "survey/wide_folders.h"
#include "util/alloc.h"
#include "util/path.h"

/* This many paths in one folder are replaced by the folder. */
#define SIBLINGS_MAX 3
/* With this many paths under one grantable prefix, the closest two are replaced by their folder. */
#define TREE_PATHS_MAX 4

size_t pinfold_path_widest(const char *path, const char *workspace)
{
	const char *end = path;

	while (*end) {
		char *start __free = NULL;

		end = strchrnul(end + 1, '/');
		start = pinfold_strndup(path, end - path);
		/* Devices are unrelated to each other, so each is granted by its full path. */
		if (!pinfold_folder_is_wide(start, workspace))
			return pinfold_path_within(path, "/dev") ? strlen(path) :
								   (size_t)(end - path);
	}
	return 0;
}

static void append(struct pinfold_needs *needs, const char *what, const char *program)
{
	if (!needs->at)
		needs->at = pinfold_alloc(PINFOLD_NEEDS_MAX + 1, sizeof(*needs->at));
	needs->at[needs->count++] = (struct pinfold_need){ pinfold_strdup(what), 1,
							   pinfold_strdup(program) };
}

static void drop(struct pinfold_needs *needs, size_t index)
{
	struct pinfold_need *need = &needs->at[index];

	free(need->what);
	free(need->program);
	memmove(need, need + 1, (--needs->count - index) * sizeof(*need));
}

bool pinfold_needs_add(struct pinfold_needs *needs, const char *what, const char *program)
{
	for (size_t i = 0; i < needs->count; i++) {
		if (!strcmp(needs->at[i].what, what)) {
			needs->at[i].uses++;
			return true;
		}
	}
	if (needs->count == PINFOLD_NEEDS_MAX)
		return false;
	append(needs, what, program);
	return true;
}

/* Replaces every path within the first @length bytes of @path with that prefix. */
static void merge(struct pinfold_needs *needs, const char *path, size_t length)
{
	char *folder __free = pinfold_strndup(path, length);
	struct pinfold_need *first = NULL;

	for (size_t i = 0; i < needs->count; i++) {
		if (!pinfold_path_within(needs->at[i].what, folder))
			continue;
		if (first) {
			first->uses += needs->at[i].uses;
			drop(needs, i--);
		} else {
			first = &needs->at[i];
			first->what[length] = '\0';
		}
	}
}

/* The length of the deepest folder that holds both. */
static size_t shared_length(const char *a, const char *b)
{
	size_t length = 0;

	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		length = a[i] == '/' ? i : length;
	return length;
}

/* Makes one merge among the paths that share the first @widest bytes of @path, if one is due. */
static bool merge_once(struct pinfold_needs *needs, const char *path, size_t widest)
{
	char *tree __free = pinfold_strndup(path, widest);
	const char *paths[TREE_PATHS_MAX], *deepest = NULL;
	size_t count = 0, depth = 0;

	for (size_t i = 0; i < needs->count && count < TREE_PATHS_MAX; i++)
		if (pinfold_path_within(needs->at[i].what, tree))
			paths[count++] = needs->at[i].what;
	for (size_t i = 0; i < count; i++) {
		size_t parent = shared_length(paths[i], paths[i]), siblings = 1;

		for (size_t j = 0; j < count; j++) {
			size_t shared = j == i ? 0 : shared_length(paths[i], paths[j]);

			siblings += shared && shared == parent;
			if (count == TREE_PATHS_MAX && shared > depth) {
				depth = shared;
				deepest = paths[i];
			}
		}
		if (siblings >= SIBLINGS_MAX && parent > depth) {
			depth = parent;
			deepest = paths[i];
		}
	}
	if (depth < widest)
		return false;
	merge(needs, deepest, depth);
	return true;
}

bool pinfold_needs_add_path(struct pinfold_needs *needs, const char *path, size_t widest,
			    const char *program)
{
	for (size_t i = 0; i < needs->count; i++) {
		if (pinfold_path_within(path, needs->at[i].what)) {
			needs->at[i].uses++;
			return true;
		}
	}
	append(needs, path, program);
	merge(needs, path, strlen(path));
	while (merge_once(needs, path, widest))
		;
	if (needs->count <= PINFOLD_NEEDS_MAX)
		return true;
	drop(needs, needs->count - 1);
	return false;
}

void pinfold_needs_subtract(struct pinfold_needs *needs, const struct pinfold_needs *wider)
{
	for (size_t i = 0; i < wider->count; i++)
		for (size_t j = needs->count; j--;)
			if (pinfold_path_within(needs->at[j].what, wider->at[i].what))
				drop(needs, j);
}

static int by_what(const void *a, const void *b)
{
	const struct pinfold_need *left = a, *right = b;

	return strcmp(left->what, right->what);
}

void pinfold_needs_sort(struct pinfold_needs *needs)
{
	if (needs->count)
		qsort(needs->at, needs->count, sizeof(*needs->at), by_what);
}

void pinfold_needs_release(struct pinfold_needs *needs)
{
	while (needs->count)
		drop(needs, needs->count - 1);
	free(needs->at);
}
