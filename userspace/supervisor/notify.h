/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_SUPERVISOR_NOTIFY_H
#define PINFOLD_SUPERVISOR_NOTIFY_H

/* Tells the desktop, if there is one, that @label waits for an approval. Never blocks. */
void pinfold_notify_waiting(const char *label);

#endif
