/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives the kernel anchors for mounts that appear during a run. Until then, a mount is closed. */
#ifndef PINFOLD_SUPERVISOR_NEW_MOUNTS_H
#define PINFOLD_SUPERVISOR_NEW_MOUNTS_H

#include "survey/anchors.h"

struct event_base;
struct pinfold_new_mounts;

struct pinfold_new_mounts *pinfold_new_mounts_start(struct event_base *loop,
						    struct pinfold_anchors *anchors,
						    const char *label_name,
						    struct pinfold_error *err);
void pinfold_new_mounts_free(struct pinfold_new_mounts *mounts);

PINFOLD_DEFINE_CLEANUP(struct pinfold_new_mounts *, pinfold_new_mounts_free)

#endif
