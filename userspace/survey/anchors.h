/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses the anchors by which the kernel names files. An anchor is a folder with a fixed path.
 *
 * A file's name is the path of the nearest anchor above it in its own file system, plus the rest
 * of the way. So it has one name, whichever mount it is reached through. Anchoring a bind mount
 * would rename its files, and their rules would no longer match.
 */
#ifndef PINFOLD_SURVEY_ANCHORS_H
#define PINFOLD_SURVEY_ANCHORS_H

#include "rules/facts.h"
#include "rules/rulebook.h"
#include "survey/objects.h"

struct pinfold_anchors;

/* For the root and the mounts of the process @inside, or of the caller if that is 0. */
struct pinfold_anchors *pinfold_anchors_open(pid_t inside, struct pinfold_error *err);
void pinfold_anchors_close(struct pinfold_anchors *anchors);

/* Returns a borrowed descriptor of the root folder. */
int pinfold_anchors_root(const struct pinfold_anchors *anchors);

/* Whether anything was mounted or unmounted since this was last asked. */
bool pinfold_anchors_outdated(const struct pinfold_anchors *anchors);

int pinfold_anchors_choose(struct pinfold_anchors *anchors, const struct pinfold_facts *facts,
			   const struct pinfold_rulebook *book, struct pinfold_objects *objects,
			   struct pinfold_error *err);

/*
 * Chooses again after the mounts have changed. Earlier anchors are added once more, since a new
 * mount may reuse the id and the mount point of an old one.
 */
int pinfold_anchors_refresh(struct pinfold_anchors *anchors, struct pinfold_objects *objects,
			    struct pinfold_error *err);

/* The type of the mount that @fd is open on, such as "ext4"; or "" if it isn't known. */
const char *pinfold_anchors_file_system(const struct pinfold_anchors *anchors, int fd);

/* The kernel's name for @path, which holds no symbolic link. The caller frees it. */
char *pinfold_anchors_name(const struct pinfold_anchors *anchors, const char *path);

#endif
