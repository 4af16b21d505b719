/* SPDX-License-Identifier: GPL-2.0-only */
/* Answers the kernel's questions about guarded files. */
#ifndef PINFOLD_SUPERVISOR_GUARDS_H
#define PINFOLD_SUPERVISOR_GUARDS_H

#include "kernel/record.h"
#include "launch/run.h"

struct pinfold_guards;

struct pinfold_guards *pinfold_guards_new(const struct pinfold_run *run, struct pinfold_error *err);
/* Comes after the last answer, while the log can still take a refusal. */
void pinfold_guards_finish(struct pinfold_guards *guards);
/* Tells the user of allowed changes that deserve a look. */
void pinfold_guards_print(const struct pinfold_guards *guards);
/* Comes after the label has ended. */
void pinfold_guards_free(struct pinfold_guards *guards);

void pinfold_guards_answer(struct pinfold_guards *guards, const struct pinfold_event *question);

#endif
