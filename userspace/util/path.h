/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Paths as text: no link is followed. The caller frees each path that is returned. */
#ifndef PINFOLD_UTIL_PATH_H
#define PINFOLD_UTIL_PATH_H

#include "util/buffer.h"
#include "util/strv.h"

/* If @path is @folder or lies beneath it, returns the rest of it: "" or "/...". Otherwise NULL. */
const char *pinfold_path_within(const char *path, const char *folder);
/* Whether @path is within one of @folders. */
bool pinfold_path_among(const char *path, const struct pinfold_strv *folders);
/* Whether one of @paths is within @folder. */
bool pinfold_path_holds(const char *folder, const struct pinfold_strv *paths);

/* Starts a relative @path at @base. Drops "." and spare slashes, but not "..". */
char *pinfold_path_join(const char *base, const char *path);
/* Rebases @path, which is within the folder @from, onto the folder @to. */
char *pinfold_path_move(const char *path, const char *from, const char *to);
char *pinfold_path_parent(const char *path);
/* Starts a relative @path at the current folder. NULL if that is gone. */
char *pinfold_path_absolute(const char *path);
/* Likewise, and starts "~/" at @home if there is one: no shell expands --read=~/notes. */
char *pinfold_path_typed(const char *path, const char *home);
/* Makes the missing folders above @path, with mode 0700. */
int pinfold_path_make_parents(const char *path);

/* These build a path a name at a time. The root is the empty buffer until it is taken. */
void pinfold_path_push(struct pinfold_buffer *path, const char *name, size_t length);
void pinfold_path_pop(struct pinfold_buffer *path);
char *pinfold_path_take(struct pinfold_buffer *path);

#endif
