/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes one folder, link or copy in a label's private folders. This runs outside the label, where
 * earlier runs have written and others may be writing now. So it follows no link there, and never
 * writes to a file that it didn't just make. Each call makes the folders above @path, and fails
 * with errno set.
 */
#ifndef PINFOLD_LAUNCH_PRIVATE_FILES_H
#define PINFOLD_LAUNCH_PRIVATE_FILES_H

#include <jansson.h>
#include <stdbool.h>

int pinfold_private_make_parents(const char *path);
int pinfold_private_make_folder(const char *path);

/* The link replaces any file that the agent made there while the target was missing. */
int pinfold_private_link(const char *path, const char *target);

/* Whether that has been done already. */
bool pinfold_private_is_link(const char *path, const char *target);

/* Removes @path if it is a link to @target, and that is gone. */
void pinfold_private_drop_dangling(const char *path, const char *target);

/*
 * What the agent saves in a copy stays until the user changes or removes the original. A NULL @source
 * counts as removed. Each key of @secrets becomes the placeholder that its value names.
 */
int pinfold_private_copy(const char *path, const char *source, json_t *secrets);

#endif
