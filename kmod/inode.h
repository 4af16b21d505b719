/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_INODE_H
#define PINFOLD_INODE_H

struct dentry;
struct iattr;
struct pinfold_policy;

/* Decides a change of attributes: those in @attr or, if it is NULL, any others. */
int pinfold_inode_change(const struct pinfold_policy *policy, struct dentry *dentry,
			 const struct iattr *attr);

#endif
