// SPDX-License-Identifier: GPL-2.0-only
#include "access.h"
#include "label.h"
#include "mark.h"
#include "superblock.h"

enum pinfold_cause pinfold_access_lead(const struct pinfold_name *name)
{
	if (name->rights & PINFOLD_RIGHT_PINNED)
		return PINFOLD_CAUSE_FIXED;
	return name->rights & PINFOLD_RIGHT_LEAD ? PINFOLD_CAUSE_LEAD : PINFOLD_CAUSE_NONE;
}

/* Raises each cause by itself, since the strongest may be waived. */
static void judge_name(struct pinfold_attempt *attempt, const struct super_block *sb,
		       const struct pinfold_name *name, umode_t mode, u32 want)
{
	pinfold_attempt_raise(attempt, pinfold_rights_judge(name->rights, want));
	if (name->withheld)
		pinfold_attempt_raise(attempt, pinfold_rights_judge_withheld(name->rights, want));
	if (unlikely(name->place == PINFOLD_PLACE_UNNAMED))
		pinfold_attempt_raise(attempt, PINFOLD_CAUSE_UNNAMED);
	if (!(want & PINFOLD_RIGHT_WRITE))
		return;
	if (pinfold_superblock_is_kernel_interface(sb))
		pinfold_attempt_raise(attempt, PINFOLD_CAUSE_INTEGRITY);

	/* A symbolic link here would let the label choose what protected names resolve to. */
	if (S_ISLNK(mode))
		pinfold_attempt_raise(attempt, pinfold_access_lead(name));
}

void pinfold_access_entry(struct pinfold_attempt *attempt, const struct super_block *sb,
			  const struct pinfold_name *name, umode_t mode)
{
	/* Devices are granted by name, so their names must stay as they are. */
	if (S_ISCHR(mode) || S_ISBLK(mode))
		pinfold_attempt_raise(attempt, PINFOLD_CAUSE_INTEGRITY);
	judge_name(attempt, sb, name, mode, PINFOLD_RIGHT_WRITE);
}

void pinfold_access_arrival(struct pinfold_attempt *attempt, const struct pinfold_name *name,
			    umode_t mode)
{
	if (name->rights & PINFOLD_RIGHT_PLAIN && !S_ISREG(mode) && !S_ISDIR(mode))
		pinfold_attempt_raise(attempt, name->rights & PINFOLD_RIGHT_WRITE ?
						       PINFOLD_CAUSE_GUARD :
						       PINFOLD_CAUSE_PROTECT);
}

static void judge_alias(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
			const struct pinfold_object *alias, u32 want, struct pinfold_name *name)
{
	u32 rights = pinfold_dfa_rights(&policy->dfa, pinfold_object_state(alias, policy));

	name->rights |= rights & PINFOLD_RIGHT_WATCH;
	if (pinfold_attempt_raise(attempt, pinfold_rights_judge(rights | want, want))) {
		attempt->flags |= PINFOLD_RECORD_ALIAS;
		attempt->text = alias->path;
	}
}

void pinfold_access_file(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
			 const struct dentry *dentry, u32 want, struct pinfold_name *name)
{
	const struct hlist_head *table = policy->label->objects.table;
	const struct inode *inode = d_inode(dentry);
	const struct pinfold_object *object;

	pinfold_name_match(policy, dentry, inode->i_mode, name);
	judge_name(attempt, dentry->d_sb, name, inode->i_mode, want);
	hlist_for_each_entry_rcu(object, pinfold_object_bucket(table, inode), node)
		if (object->key == inode && object->kind == PINFOLD_OBJECT_ALIAS)
			judge_alias(policy, attempt, object, want, name);
	if (S_ISDIR(inode->i_mode))
		attempt->flags |= PINFOLD_RECORD_DIRECTORY;
}

void pinfold_access_seal(struct pinfold_attempt *attempt, const struct inode *inode)
{
	if (pinfold_label_owning(inode, PINFOLD_OBJECT_SEAL))
		pinfold_attempt_raise(attempt, PINFOLD_CAUSE_GUARD);
}

void pinfold_access_keep(const struct pinfold_policy *policy, const struct pinfold_name *name,
			 struct dentry *dentry, struct inode *inode, umode_t mode)
{
	if (name->is_entry && pinfold_mode_is_private(mode))
		pinfold_mark_adopt(&policy->label->objects, dentry, inode);
}
