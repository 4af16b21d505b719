/* SPDX-License-Identifier: GPL-2.0-only */
/* Ending a label's TCP connections. */
#ifndef PINFOLD_RESET_H
#define PINFOLD_RESET_H

struct pinfold_label;

/* Resets each connection, and discards the data that it had yet to send. Sleeps. */
void pinfold_reset_connections(const struct pinfold_label *label);

#endif
