/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_NETLINK_H
#define PINFOLD_NETLINK_H

int pinfold_netlink_init(void);
void pinfold_netlink_exit(void);

#endif
