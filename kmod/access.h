/* SPDX-License-Identifier: GPL-2.0-only */
/* What stands against an access to a file. Each function adds its objections to a request. */
#ifndef PINFOLD_ACCESS_H
#define PINFOLD_ACCESS_H

#include "name.h"
#include "request.h"

/* To make, replace or remove @name, for a file of type @mode on @sb. */
void pinfold_access_entry(struct pinfold_request *request, const struct super_block *sb,
			  const struct pinfold_name *name, umode_t mode);

/* To give @name to a file of type @mode, beside what stands against the name. */
void pinfold_access_arrival(struct pinfold_request *request, const struct pinfold_name *name,
			    umode_t mode);

/*
 * To use the existing file at @dentry, whose @name this fills in, as @want says.
 * Unlike a name, a file carries the restrictions of its other names.
 */
void pinfold_access_file(const struct pinfold_policy *policy, struct pinfold_request *request,
			 const struct dentry *dentry, u32 want, struct pinfold_name *name);

/* What stands against taking @name from the restricted names that it leads to. */
enum pinfold_cause pinfold_access_lead(const struct pinfold_name *name);

/* A checked copy of a guarded file is itself guarded, by whatever name. */
void pinfold_access_seal(struct pinfold_request *request, const struct inode *inode);

/*
 * Keeps @inode open to the label if it is a private entry, with @mode, at @name.
 * The label must have made it, or be free to read and write it as it is now.
 */
void pinfold_access_keep(const struct pinfold_policy *policy, const struct pinfold_name *name,
			 struct dentry *dentry, struct inode *inode, umode_t mode);

/* Whether writing to the files of @sb changes the kernel's own settings. */
bool pinfold_access_is_kernel_interface(const struct super_block *sb);

bool pinfold_access_is_own_terminal(const struct pinfold_label *label, const struct dentry *dentry);

static inline bool pinfold_access_is_draft(const struct inode *inode)
{
	return inode->i_mode == (S_IFREG | PINFOLD_DRAFT_MODE);
}

/* For one of the kernel's settings that is the label's own to change. */
static inline void pinfold_access_waive_setting(struct pinfold_request *request)
{
	pinfold_request_waive(request, PINFOLD_CAUSE_CLOSED);
	pinfold_request_waive(request, PINFOLD_CAUSE_INTEGRITY);
}

#endif
