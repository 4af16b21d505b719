/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files that the kernel recognises by inode: anchors, hard links and standard streams. */
#ifndef PINFOLD_SURVEY_OBJECTS_H
#define PINFOLD_SURVEY_OBJECTS_H

#include "kernel/kernel.h"

/* Starts out zeroed, and owns its descriptors and paths. */
struct pinfold_objects {
	struct pinfold_object *items;
	size_t count;
};

/* Takes over @fd. */
void pinfold_objects_add(struct pinfold_objects *objects, enum pinfold_object_kind kind, int fd,
			 const char *path);

/* Adds the caller's standard streams, so that /dev/stdout and the terminal can be reopened. */
int pinfold_objects_add_streams(struct pinfold_objects *objects, struct pinfold_error *err);

/* The path of the object of @kind that is the file @fd, or NULL. */
const char *pinfold_objects_find(const struct pinfold_objects *objects,
				 enum pinfold_object_kind kind, int fd);

/* An open descriptor keeps its file system mounted: clear them once the kernel has them. */
void pinfold_objects_clear(struct pinfold_objects *objects);

#define __objects __cleanup(pinfold_objects_clear)

#endif
