/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The mount table, as text. Nothing here touches a file system, so nothing can hang on one. */
#ifndef PINFOLD_SURVEY_MOUNTS_H
#define PINFOLD_SURVEY_MOUNTS_H

#include <sys/types.h>

#include "util/strv.h"

struct pinfold_mount {
	unsigned long id;
	unsigned long parent;
	dev_t device; /* of the superblock, which all subvolumes share */
	const char *root; /* the mounted folder, as a path within the file system */
	const char *point;
	const char *type;
	const char *options; /* the superblock's, still escaped */
};

/* Starts out zeroed. */
struct pinfold_mounts {
	struct pinfold_mount *items;
	size_t count;
	unsigned long top; /* the mount that holds "/", which a chroot doesn't list */
	char *text;
};

/* Takes over @text, the content of a mountinfo file, in place of what @mounts held. */
void pinfold_mounts_parse(struct pinfold_mounts *mounts, char *text, unsigned long top);
void pinfold_mounts_clear(struct pinfold_mounts *mounts);

/* The mount in which a look-up of @path ends, or NULL if that isn't listed. */
const struct pinfold_mount *pinfold_mounts_reach(const struct pinfold_mounts *mounts,
						 const char *path);
const struct pinfold_mount *pinfold_mounts_parent(const struct pinfold_mounts *mounts,
						  const struct pinfold_mount *mount);

/* Adds the paths of an overlay's layers, as they were given to mount. */
void pinfold_mount_layers(const struct pinfold_mount *mount, struct pinfold_strv *layers);

#endif
