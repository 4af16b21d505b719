/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges accesses to files. Each function raises the attempt's cause if a rule is against it. */
#ifndef PINFOLD_ACCESS_H
#define PINFOLD_ACCESS_H

#include "attempt.h"
#include "name.h"

/* Judges making, replacing or removing @name, for a file of type @mode on @sb. */
void pinfold_access_entry(struct pinfold_attempt *attempt, const struct super_block *sb,
			  const struct pinfold_name *name, umode_t mode);

/* Judges whether a file of type @mode may have @name. Call pinfold_access_entry() as well. */
void pinfold_access_arrival(struct pinfold_attempt *attempt, const struct pinfold_name *name,
			    umode_t mode);

/*
 * Judges using the existing file at @dentry with the rights in @want, and fills in @name.
 * The restrictions on the file's other hard links apply too.
 */
void pinfold_access_file(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
			 const struct dentry *dentry, u32 want, struct pinfold_name *name);

/* The cause against moving or redirecting @name, if it is a parent of restricted names. */
enum pinfold_cause pinfold_access_lead(const struct pinfold_name *name);

/* Judges changing @inode. The supervisor's sealed copy is guarded under any name. */
void pinfold_access_seal(struct pinfold_attempt *attempt, const struct inode *inode);

/*
 * If @mode would make @inode a private entry of a public folder at @name, notes it as the
 * label's own. The label must have made it, or be allowed to read and write it now.
 */
void pinfold_access_keep(const struct pinfold_policy *policy, const struct pinfold_name *name,
			 struct dentry *dentry, struct inode *inode, umode_t mode);

/* Exempts a write to a kernel setting that concerns only the label, such as its uid_map. */
static inline void pinfold_access_waive_setting(struct pinfold_attempt *attempt)
{
	pinfold_attempt_waive(attempt, PINFOLD_CAUSE_CLOSED);
	pinfold_attempt_waive(attempt, PINFOLD_CAUSE_INTEGRITY);
}

#endif
