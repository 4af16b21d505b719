/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_PACKET_H
#define PINFOLD_PACKET_H

int pinfold_packet_init(void);
void pinfold_packet_exit(void);

#endif
