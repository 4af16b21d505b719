/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts one kept version back at its path. No link is followed. These fail with errno set. */
#ifndef PINFOLD_VERSIONS_PUT_H
#define PINFOLD_VERSIONS_PUT_H

#include "versions/job.h"

/* Removes what is there now. A folder must be empty. */
int pinfold_put_nothing(struct pinfold_job *job, const struct pinfold_task *task);

/* Makes a folder that only its owner can use. pinfold_put_mode() must follow. */
int pinfold_put_folder(struct pinfold_job *job, const struct pinfold_task *task);
int pinfold_put_mode(struct pinfold_job *job, const struct pinfold_task *task);

/* For all but folders. If there is a @twin, which is back already, it links to that. */
int pinfold_put_file(struct pinfold_job *job, const struct pinfold_task *task,
		     const struct pinfold_change *twin);

#endif
