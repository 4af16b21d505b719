/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps a removed symbolic link's inode, and so its hold, until no path walk can still be
 * following it. A walk in RCU mode takes no reference, so it could otherwise find the link
 * before it is removed, and look for its hold after that has gone with the inode.
 */
#ifndef PINFOLD_HELD_PINS_H
#define PINFOLD_HELD_PINS_H

#include <sys/stat.h>

/* @handle is open on a link that has @status. Returns 0, or -1 with errno set. */
int pinfold_held_pin(int handle, const struct stat *status);

#endif
