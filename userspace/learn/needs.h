/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists of what a job needs. Related paths are merged into their folder, and may begin with "~". */
#ifndef PINFOLD_LEARN_NEEDS_H
#define PINFOLD_LEARN_NEEDS_H

#include <stdbool.h>
#include <stddef.h>

#define PINFOLD_NEEDS_MAX 200

/* One line of a policy, and why it is there. */
struct pinfold_need {
	char *what;
	size_t uses;
	char *program; /* the first that had the need */
};

/* Starts out zeroed. */
struct pinfold_needs {
	struct pinfold_need *at;
	size_t count;
};

/* Both return false, and change nothing, if the list is full. Only the second merges paths. */
bool pinfold_needs_add(struct pinfold_needs *needs, const char *what, const char *program);
bool pinfold_needs_add_path(struct pinfold_needs *needs, const char *path, size_t widest,
			    const char *program);

/* Drops the paths that one of @wider covers. */
void pinfold_needs_subtract(struct pinfold_needs *needs, const struct pinfold_needs *wider);
void pinfold_needs_sort(struct pinfold_needs *needs);
void pinfold_needs_release(struct pinfold_needs *needs);

/*
 * Returns the length of the shortest prefix of @path that may be granted. It must lie below any
 * folder that holds unrelated things, such as the home, ~/.config, or a folder above @workspace,
 * which may be NULL. Returns 0 if @path itself is such a folder.
 */
size_t pinfold_path_widest(const char *path, const char *workspace);

#endif
