/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Forwards the supervisor's signals to the command, and follows the command's stops and exit. */
#ifndef PINFOLD_SUPERVISOR_SIGNALS_H
#define PINFOLD_SUPERVISOR_SIGNALS_H

#include "supervisor/command.h"
#include "supervisor/job_control.h"

struct pinfold_signals;

/* All signals must be blocked. When the command ends, this updates @command and breaks @loop. */
struct pinfold_signals *pinfold_signals_start(struct event_base *loop,
					      struct pinfold_command_process *command,
					      struct pinfold_job_control *job,
					      struct pinfold_error *err);
void pinfold_signals_free(struct pinfold_signals *signals);

PINFOLD_DEFINE_CLEANUP(struct pinfold_signals *, pinfold_signals_free)

#endif
