/* SPDX-License-Identifier: GPL-2.0-only */
/* Terminals, and which ptys a label made. Everything here needs rcu_read_lock(). */
#ifndef PINFOLD_TERMINAL_H
#define PINFOLD_TERMINAL_H

#include <linux/fs.h>

struct pinfold_label;

bool pinfold_terminal_is_tty(const struct inode *inode);

/* Whether @dentry is the slave side of a pty that @label made. */
bool pinfold_terminal_is_own(const struct pinfold_label *label, const struct dentry *dentry);

/*
 * If @file is a pty's master, makes the slave the label's own until it is closed. Call it
 * for TIOCSPTLCK, since no slave can be opened until the pty's creator has unlocked it.
 */
int pinfold_terminal_adopt(struct pinfold_label *label, const struct file *file);

#endif
