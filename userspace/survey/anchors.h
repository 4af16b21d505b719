/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Chooses the anchors by which the kernel names files.
 *
 * A file has one name, whichever way it is reached: that of the nearest anchor
 * above it in its own file system. An anchor on a second view of some files
 * would rename them, and so carry them out from under their rules.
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

/* The descriptor stays with @anchors. */
int pinfold_anchors_root(const struct pinfold_anchors *anchors);

/* Whether anything was mounted or unmounted since this was last asked. */
bool pinfold_anchors_outdated(const struct pinfold_anchors *anchors);

int pinfold_anchors_choose(struct pinfold_anchors *anchors, const struct pinfold_facts *facts,
			   const struct pinfold_rulebook *book, struct pinfold_objects *objects,
			   struct pinfold_error *err);

/*
 * Chooses again, after the mounts changed. Earlier anchors are added once more:
 * a new mount may have the numbers and the place of an old one.
 */
int pinfold_anchors_refresh(struct pinfold_anchors *anchors, struct pinfold_objects *objects,
			    struct pinfold_error *err);

/* Whether @fd is open on a mount of @type. */
bool pinfold_anchors_is_on(const struct pinfold_anchors *anchors, int fd, const char *type);

/* The kernel's name for @path, which holds no symbolic link. The caller frees it. */
char *pinfold_anchors_name(const struct pinfold_anchors *anchors, const char *path);

#endif
