/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An editor that speaks the Agent Client Protocol offers to read and write files and to run commands
 * for the agent, and would do so outside the label. This filter withdraws that offer.
 */
#ifndef PINFOLD_LAUNCH_ACP_H
#define PINFOLD_LAUNCH_ACP_H

#include "util/error.h"

/* Starts a process between the editor and this one's standard input and output. It ends with the output. */
int pinfold_acp_interpose(struct pinfold_error *err);

#endif
