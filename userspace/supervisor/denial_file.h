/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the file that tells the agent of its latest denials, by following the label's log. */
#ifndef PINFOLD_SUPERVISOR_DENIAL_FILE_H
#define PINFOLD_SUPERVISOR_DENIAL_FILE_H

#include "launch/run.h"

#define PINFOLD_DENIALS_VARIABLE "PINFOLD_DENIALS"

struct pinfold_denial_file;

struct pinfold_denial_file *pinfold_denial_file_watch(const struct pinfold_run *run,
						      struct pinfold_error *err);
void pinfold_denial_file_free(struct pinfold_denial_file *denial_file);

PINFOLD_DEFINE_CLEANUP(struct pinfold_denial_file *, pinfold_denial_file_free)
#define __denial_file __cleanup(pinfold_denial_file_freep)

#endif
