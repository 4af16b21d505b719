/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows the label's log, and keeps the file that tells the agent of its latest denials. */
#ifndef PINFOLD_SUPERVISOR_DENIAL_FILE_H
#define PINFOLD_SUPERVISOR_DENIAL_FILE_H

#include "summary/extract.h"
#include "summary/input.h"

#define PINFOLD_DENIALS_VARIABLE "PINFOLD_DENIALS"

struct event_base;
struct pinfold_denial_file;

/* Copies @input, and borrows what it points to. It reads the log through @extract. */
struct pinfold_denial_file *pinfold_denial_file_start(struct event_base *loop,
						      const struct pinfold_summary_input *input,
						      struct pinfold_extract *extract,
						      struct pinfold_error *err);
void pinfold_denial_file_free(struct pinfold_denial_file *denial_file);

PINFOLD_DEFINE_CLEANUP(struct pinfold_denial_file *, pinfold_denial_file_free)

#endif
