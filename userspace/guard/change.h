/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A change to a guarded file's content, as the checker of its format sees it. */
#ifndef PINFOLD_GUARD_CHANGE_H
#define PINFOLD_GUARD_CHANGE_H

#include "rules/rulebook.h"

/* A NUL follows the bytes. A missing file is an empty one. */
struct pinfold_content {
	char *data;
	size_t size;
};

struct pinfold_guard_change {
	struct pinfold_content before;
	struct pinfold_content after;
	const char *path;
	const char *workspace;
	const struct pinfold_strv *secrets; /* those that the run was given, or NULL */
	const struct pinfold_rulebook *book;
	int root; /* for looking up the paths that the content names */
};

#endif
