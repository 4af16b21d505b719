/* SPDX-License-Identifier: GPL-2.0-only */
/* Anchors the mounts that appear during a run. Until that is done, each is closed. */
#ifndef PINFOLD_SUPERVISOR_REMOUNT_H
#define PINFOLD_SUPERVISOR_REMOUNT_H

#include "launch/run.h"

struct pinfold_remount;

struct pinfold_remount *pinfold_remount_watch(struct pinfold_run *run, struct pinfold_error *err);
void pinfold_remount_free(struct pinfold_remount *remount);

PINFOLD_DEFINE_CLEANUP(struct pinfold_remount *, pinfold_remount_free)
#define __remount __cleanup(pinfold_remount_freep)

#endif
