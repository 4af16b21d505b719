/* SPDX-License-Identifier: GPL-2.0-only */
/* Answers the kernel's questions about guarded files. */
#ifndef PINFOLD_SUPERVISOR_GUARDS_H
#define PINFOLD_SUPERVISOR_GUARDS_H

#include "git/findings.h"
#include "keeper/keeper.h"
#include "kernel/kernel.h"
#include "kernel/record.h"
#include "survey/generation.h"

struct event_base;
struct pinfold_guards;

/* Borrows its arguments. @secrets are the values of the run's secret variables. */
struct pinfold_guards *pinfold_guards_new(struct event_base *loop, struct pinfold_kernel *kernel,
					  uint64_t label_id, const struct pinfold_context *context,
					  const struct pinfold_generation *generation,
					  const struct pinfold_strv *secrets,
					  struct pinfold_keeper *keeper, struct pinfold_error *err);

void pinfold_guards_answer(struct pinfold_guards *guards, const struct pinfold_event *question);

/* Call it after the last answer but before the label ends, while the log can take a refusal. */
void pinfold_guards_finish(struct pinfold_guards *guards);
/* Call it only once the label has ended. Fills in @findings for the summary. */
void pinfold_guards_conclude(struct pinfold_guards *guards, struct pinfold_git_findings *findings);
void pinfold_guards_free(struct pinfold_guards *guards);

#endif
