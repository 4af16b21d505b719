/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_NETLINK_H
#define PINFOLD_NETLINK_H

#include <net/genetlink.h>

extern struct genl_family pinfold_family;

#endif
