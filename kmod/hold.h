/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A held file has content that a label wrote under a protected or guarded name. Only that label
 * and its supervisor can open it, or follow it if it is a link.
 *
 * The hold is on the inode, so it also stops a process that looked the name up a moment before
 * the file was replaced. It lasts until the owner releases it or the file is deleted or unmounted,
 * and keeps its label and the module in memory until then.
 */
#ifndef PINFOLD_HOLD_H
#define PINFOLD_HOLD_H

#include "attempt.h"
#include "label.h"

extern atomic_t pinfold_hold_count;

bool __pinfold_hold_refuses(const struct inode *inode);

/* Whether @inode is closed to the current task. Every open on the machine asks this. */
static __always_inline bool pinfold_hold_refuses(const struct inode *inode)
{
	return unlikely(atomic_read(&pinfold_hold_count)) && __pinfold_hold_refuses(inode);
}

/* Whether the supervisor may lift the cause of @attempt by holding its result. */
bool pinfold_hold_applies(const struct pinfold_policy *policy,
			  const struct pinfold_attempt *attempt);

/* After the supervisor's yes: returns whether the file that @attempt leaves will be held. */
bool pinfold_hold_secure(struct pinfold_label *label, const struct pinfold_attempt *attempt);

/* The current task's call is giving @inode to @dentry. Needs rcu_read_lock(). */
void pinfold_hold_notice_new(struct pinfold_label *label, struct dentry *dentry,
			     struct inode *inode);

/* These sleep. The second returns a counted label, or NULL if @inode isn't held. */
int pinfold_hold_add(struct pinfold_label *label, struct inode *inode);
struct pinfold_label *pinfold_hold_get_label(const struct inode *inode);
void pinfold_hold_release(struct pinfold_label *label, const struct inode *inode);

#endif
