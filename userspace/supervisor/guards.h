/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Answers the kernel's questions about replacing or deleting a guarded file. */
#ifndef PINFOLD_SUPERVISOR_GUARDS_H
#define PINFOLD_SUPERVISOR_GUARDS_H

#include "held/holds.h"
#include "kernel/record.h"
#include "supervisor/inquiry.h"

struct event_base;
struct pinfold_guards;

/* All of this is borrowed. */
struct pinfold_guards_config {
	struct event_base *loop;
	struct pinfold_kernel *kernel;
	uint64_t label_id;
	const struct pinfold_anchors *anchors;
	struct pinfold_checker *checker;
	struct pinfold_keeper *keeper;
	struct pinfold_holds *holds;
};

struct pinfold_guards *pinfold_guards_new(const struct pinfold_guards_config *config);
void pinfold_guards_answer(struct pinfold_guards *guards, const struct pinfold_event *question);
void pinfold_guards_free(struct pinfold_guards *guards);

#endif
