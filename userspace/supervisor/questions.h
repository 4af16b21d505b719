/* SPDX-License-Identifier: GPL-2.0-only */
/* Fetches the kernel's questions, and hands each to whoever can answer it. */
#ifndef PINFOLD_SUPERVISOR_QUESTIONS_H
#define PINFOLD_SUPERVISOR_QUESTIONS_H

#include "launch/run.h"

struct pinfold_questions;

/* Without this, and once the supervisor is gone, the answer to every question is no. */
struct pinfold_questions *pinfold_questions_watch(struct pinfold_run *run,
						  struct pinfold_error *err);
void pinfold_questions_free(struct pinfold_questions *questions);

PINFOLD_DEFINE_CLEANUP(struct pinfold_questions *, pinfold_questions_free)
#define __questions __cleanup(pinfold_questions_freep)

#endif
