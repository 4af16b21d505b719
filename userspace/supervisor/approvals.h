/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds accesses to closed files and hosts until the user answers. Equal ones share a prompt. */
#ifndef PINFOLD_SUPERVISOR_APPROVALS_H
#define PINFOLD_SUPERVISOR_APPROVALS_H

#include "kernel/record.h"
#include "launch/run.h"

#define PINFOLD_CHOICE_NAMES "once", "run", "always", "no"

enum pinfold_choice {
	PINFOLD_CHOICE_ONCE,
	PINFOLD_CHOICE_RUN,
	PINFOLD_CHOICE_ALWAYS,
	PINFOLD_CHOICE_NO,
	PINFOLD_CHOICES
};

/* Also takes the proxy's questions, if the run asks. */
struct pinfold_approvals *pinfold_approvals_new(struct pinfold_run *run);
/* Comes after the proxy has ended. */
void pinfold_approvals_free(struct pinfold_approvals *approvals);

void pinfold_approvals_ask(struct pinfold_approvals *approvals,
			   const struct pinfold_event *question);

/* An array, oldest first, of {id, who, access, grants, calls, seconds}. Its text is escaped. */
json_t *pinfold_approvals_list(const struct pinfold_approvals *approvals);

int pinfold_approvals_answer(struct pinfold_approvals *approvals, unsigned long id,
			     enum pinfold_choice choice, struct pinfold_error *err);

/* After a change of policy: lets go of the accesses that it allows. */
void pinfold_approvals_review(struct pinfold_approvals *approvals);

#endif
