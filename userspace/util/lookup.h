/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Absolute paths, looked up beneath the descriptor @root, which may be a container's.
 * The caller frees each path that is returned.
 */
#ifndef PINFOLD_UTIL_LOOKUP_H
#define PINFOLD_UTIL_LOOKUP_H

#include <fcntl.h>
#include <sys/stat.h>

#include "util/strv.h"

/*
 * Follows each symbolic link in @path, whose end need not exist, and adds the
 * links' own paths to @links, unless that is NULL. Links in /proc are left as
 * they are: they mean something else to each process.
 */
char *pinfold_path_resolve(int root, const char *path, struct pinfold_strv *links);

/* Joins @base and @path, and removes each "..". Only the links before a ".." are followed. */
char *pinfold_path_settle(int root, const char *base, const char *path);

/* These follow no link, and fail with ELOOP at one. */
int pinfold_path_open(int root, const char *path, int flags);
int pinfold_path_stat(int root, const char *path, struct stat *st);
bool pinfold_path_is_folder(int root, const char *path);
/* Adds up to @limit of the names in a folder to @names. */
void pinfold_path_list(int root, const char *path, size_t limit, struct pinfold_strv *names);

/* Follows links, and opens for reading nothing but a regular file: the rest could block. */
int pinfold_path_open_file(int root, const char *path);

#endif
