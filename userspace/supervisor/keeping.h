/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Connects the keeper and the holds to the kernel's questions, the rules in force and the event loop. */
#ifndef PINFOLD_SUPERVISOR_KEEPING_H
#define PINFOLD_SUPERVISOR_KEEPING_H

#include "held/holds.h"
#include "supervisor/grants.h"
#include "supervisor/questions.h"
#include "survey/generation.h"

struct pinfold_keeping;

/* All of this is borrowed. */
struct pinfold_keeping_config {
	struct event_base *loop;
	struct pinfold_kernel *kernel;
	struct pinfold_questions *questions;
	const struct pinfold_control_label *label;
	const struct pinfold_context *context;
	const struct pinfold_generation *generation;
	struct pinfold_grants *grants;
	const char *command; /* as it may be shown */
};

struct pinfold_keeping *pinfold_keeping_start(const struct pinfold_keeping_config *config);
void pinfold_keeping_free(struct pinfold_keeping *keeping);

PINFOLD_DEFINE_CLEANUP(struct pinfold_keeping *, pinfold_keeping_free)

/* Does what the event loop would: takes a question, and looks at what calls have left. */
void pinfold_keeping_serve(struct pinfold_keeping *keeping);

struct pinfold_keeper *pinfold_keeping_keeper(const struct pinfold_keeping *keeping);
const struct pinfold_held_rules *pinfold_keeping_rules(const struct pinfold_keeping *keeping);
struct pinfold_holds *pinfold_keeping_holds(const struct pinfold_keeping *keeping);

/* Has the holds looked at soon, after something other than a question has touched them. */
void pinfold_keeping_wake(struct pinfold_keeping *keeping);

/* Call it once the command has ended, and before the label does. It takes the last notices. */
void pinfold_keeping_await_burst(struct pinfold_keeping *keeping);

#endif
