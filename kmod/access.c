// SPDX-License-Identifier: GPL-2.0-only
#include "access.h"
#include "compat.h"
#include "label.h"

bool pinfold_access_is_kernel_interface(const struct super_block *sb)
{
	switch (sb->s_magic) {
	case AAFS_MAGIC:
	case BINFMTFS_MAGIC:
	case BPF_FS_MAGIC:
	case CGROUP2_SUPER_MAGIC:
	case CGROUP_SUPER_MAGIC:
	case CONFIGFS_MAGIC:
	case DEBUGFS_MAGIC:
	case EFIVARFS_MAGIC:
	case FUSE_CTL_MAGIC:
	case PROC_SUPER_MAGIC:
	case PSTOREFS_MAGIC:
	case RDTGROUP_SUPER_MAGIC:
	case SECURITYFS_MAGIC:
	case SELINUX_MAGIC:
	case SMACK_MAGIC:
	case SYSFS_MAGIC:
	case TRACEFS_MAGIC:
		return true;
	}
	return false;
}

/* devpts keeps a slave's tty_struct in its dentry. */
bool pinfold_access_is_own_terminal(const struct pinfold_label *label, const struct dentry *dentry)
{
	return dentry->d_sb->s_magic == DEVPTS_SUPER_MAGIC &&
	       pinfold_object_owner(READ_ONCE(dentry->d_fsdata), PINFOLD_OBJECT_TERMINAL) == label;
}

enum pinfold_cause pinfold_access_lead(const struct pinfold_name *name)
{
	if (name->rights & PINFOLD_RIGHT_PINNED)
		return PINFOLD_CAUSE_FIXED;
	return name->rights & PINFOLD_RIGHT_LEAD ? PINFOLD_CAUSE_LEAD : PINFOLD_CAUSE_NONE;
}

/* Raises each cause by itself, since the strongest may be waived. */
static void judge_name(struct pinfold_request *request, const struct super_block *sb,
		       const struct pinfold_name *name, umode_t mode, u32 want)
{
	pinfold_request_raise(request, pinfold_rights_judge(name->rights, want));
	/* Not merely closed, so nobody is asked or advised to open it. */
	if (name->withheld && want & ~name->rights & (PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE))
		pinfold_request_raise(request, PINFOLD_CAUSE_OUTSIDE);
	if (unlikely(name->place == PINFOLD_PLACE_UNNAMED))
		pinfold_request_raise(request, PINFOLD_CAUSE_UNNAMED);
	if (!(want & PINFOLD_RIGHT_WRITE))
		return;
	if (pinfold_access_is_kernel_interface(sb))
		pinfold_request_raise(request, PINFOLD_CAUSE_INTEGRITY);

	/* Through such a link, a protected name would be whatever the label pleased. */
	if (S_ISLNK(mode))
		pinfold_request_raise(request, pinfold_access_lead(name));
}

void pinfold_access_entry(struct pinfold_request *request, const struct super_block *sb,
			  const struct pinfold_name *name, umode_t mode)
{
	/* Devices are granted by name, so their names must stay as they are. */
	if (S_ISCHR(mode) || S_ISBLK(mode))
		pinfold_request_raise(request, PINFOLD_CAUSE_INTEGRITY);
	judge_name(request, sb, name, mode, PINFOLD_RIGHT_WRITE);
}

void pinfold_access_arrival(struct pinfold_request *request, const struct pinfold_name *name,
			    umode_t mode)
{
	if (name->rights & PINFOLD_RIGHT_PLAIN && !S_ISREG(mode) && !S_ISDIR(mode))
		pinfold_request_raise(request, name->rights & PINFOLD_RIGHT_WRITE ?
						       PINFOLD_CAUSE_GUARD :
						       PINFOLD_CAUSE_PROTECT);
}

static void judge_alias(const struct pinfold_policy *policy, struct pinfold_request *request,
			const struct pinfold_object *alias, u32 want, struct pinfold_name *name)
{
	u32 rights = pinfold_dfa_rights(&policy->dfa, pinfold_object_state(alias, policy));

	name->rights |= rights & PINFOLD_RIGHT_WATCH;
	if (pinfold_request_raise(request, pinfold_rights_judge(rights | want, want))) {
		request->flags |= PINFOLD_RECORD_ALIAS;
		request->text = alias->path;
	}
}

void pinfold_access_file(const struct pinfold_policy *policy, struct pinfold_request *request,
			 const struct dentry *dentry, u32 want, struct pinfold_name *name)
{
	const struct hlist_head *table = policy->label->objects.table;
	const struct inode *inode = d_inode(dentry);
	const struct pinfold_object *object;

	pinfold_name_match(policy, dentry, inode->i_mode, name);
	if (request->op == PINFOLD_OP_WRITE && pinfold_access_is_draft(inode))
		name->rights &= ~PINFOLD_RIGHT_GUARD;
	judge_name(request, dentry->d_sb, name, inode->i_mode, want);
	hlist_for_each_entry_rcu(object, pinfold_object_bucket(table, inode), node)
		if (object->key == inode && object->kind == PINFOLD_OBJECT_ALIAS)
			judge_alias(policy, request, object, want, name);
	if (S_ISDIR(inode->i_mode))
		request->flags |= PINFOLD_RECORD_DIRECTORY;
}

void pinfold_access_seal(struct pinfold_request *request, const struct inode *inode)
{
	if (pinfold_object_owner(inode, PINFOLD_OBJECT_SEAL))
		pinfold_request_raise(request, PINFOLD_CAUSE_GUARD);
}

void pinfold_access_keep(const struct pinfold_policy *policy, const struct pinfold_name *name,
			 struct dentry *dentry, struct inode *inode, umode_t mode)
{
	if (name->is_entry && pinfold_mode_is_private(mode))
		pinfold_object_adopt(policy->label, dentry, inode);
}
