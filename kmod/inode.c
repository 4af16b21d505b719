// SPDX-License-Identifier: GPL-2.0-only
/* Hooks through which a file's attributes are changed. */
#include <linux/fs.h>
#include <linux/posix_acl_xattr.h>

#include "access.h"
#include "caller.h"
#include "decide.h"
#include "hook.h"
#include "inode.h"
#include "terminal.h"

static bool changes_only(const struct iattr *attr, unsigned int allowed)
{
	allowed |= ATTR_ATIME | ATTR_MTIME | ATTR_CTIME | ATTR_ATIME_SET | ATTR_MTIME_SET |
		   ATTR_TIMES_SET | ATTR_TOUCH;
	return attr && !(attr->ia_valid & ~allowed);
}

/* If its owner can't search a folder, programs outside no longer see its protected files. */
static bool closes_folder(const struct inode *inode, const struct iattr *attr)
{
	return S_ISDIR(inode->i_mode) && attr && attr->ia_valid & ATTR_MODE &&
	       inode->i_mode & ~attr->ia_mode & 0100;
}

/*
 * Whether the change is safe for a guarded file. git probes the file system with a
 * chmod of its config, and sets itself up wrong if it can't. The owner must
 * still be able to read it.
 */
static bool keeps_content_safe(const struct inode *inode, const struct iattr *attr)
{
	if (S_ISDIR(inode->i_mode))
		return !closes_folder(inode, attr);
	if (!changes_only(attr, ATTR_MODE))
		return false;
	return !(attr->ia_valid & ATTR_MODE) ||
	       (attr->ia_mode & 0400 && !(attr->ia_mode & ~inode->i_mode & 07022));
}

/*
 * No task can chown a file whose owner its user namespace doesn't map. A container's runtime tries
 * that on /dev/null, and goes on only if the error is the kernel's usual one.
 */
static bool fails_anyway(const struct inode *inode, const struct iattr *attr)
{
	return attr && attr->ia_valid & ATTR_UID &&
	       !kuid_has_mapping(current_user_ns(), inode->i_uid);
}

int pinfold_inode_change(const struct pinfold_policy *policy, struct dentry *dentry,
			 const struct iattr *attr)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_SETATTR,
		.target = dentry,
		.may_wait = true,
		.times_only = changes_only(attr, 0),
	};
	bool own_terminal = pinfold_terminal_is_own(policy->label, dentry);
	struct inode *inode = d_inode(dentry);
	struct pinfold_name name;

	if (pinfold_caller_is_stacked(policy->label))
		return 0;
	if (own_terminal)
		pinfold_attempt_waive(&attempt, PINFOLD_CAUSE_CLOSED);
	if (keeps_content_safe(inode, attr))
		pinfold_attempt_waive(&attempt, PINFOLD_CAUSE_GUARD);

	pinfold_access_file(policy, &attempt, dentry, PINFOLD_RIGHT_WRITE, &name);
	if (name.place == PINFOLD_PLACE_OWN)
		return 0;
	pinfold_access_seal(&attempt, inode);
	if (closes_folder(inode, attr) && !(name.rights & PINFOLD_RIGHT_GUARD))
		pinfold_attempt_raise(&attempt, pinfold_access_lead(&name));

	/* Write access to a device doesn't allow chmod or chown, but for a chown to no one. */
	if ((S_ISCHR(inode->i_mode) || S_ISBLK(inode->i_mode)) && !own_terminal &&
	    !changes_only(attr, ATTR_KILL_SUID | ATTR_KILL_SGID | ATTR_KILL_PRIV)) {
		if (!attempt.cause && fails_anyway(inode, attr))
			return -EPERM;
		pinfold_attempt_raise(&attempt, PINFOLD_CAUSE_OUTSIDE);
	}
	if (!attempt.cause && attr && attr->ia_valid & ATTR_MODE)
		pinfold_access_keep(policy, &name, dentry, inode, attr->ia_mode);
	attempt.internal = own_terminal;
	attempt.may_hold = !special_file(inode->i_mode);
	if (attr && attr->ia_valid & ATTR_SIZE)
		attempt.change |= PINFOLD_CHANGE_CONTENT;
	if (attr && attr->ia_valid & (ATTR_MODE | ATTR_UID | ATTR_GID))
		attempt.change |= PINFOLD_CHANGE_MODE;
	return pinfold_decide(policy, &attempt);
}

PINFOLD_HOOK(3, security_inode_setattr, struct mnt_idmap *, idmap, struct dentry *, dentry,
	     struct iattr *, attr)
{
	/* Truncating through a descriptor, or a write clearing set-uid: its open was judged. */
	if (attr->ia_valid & ATTR_FILE || (attr->ia_valid & (ATTR_FORCE | ATTR_SIZE)) == ATTR_FORCE)
		return 0;
	return pinfold_inode_change(policy, dentry, attr);
}

/* An access ACL sets the mode too. Its first entry is the owner's, or the kernel refuses it. */
static int judge_acl(const struct pinfold_policy *policy, struct dentry *dentry, const char *name,
		     u16 owner_permissions)
{
	/* An ACL can also give rights to other users, so it never counts as a mere chmod. */
	struct iattr attr = { .ia_valid = ATTR_MODE | ATTR_GID, .ia_mode = owner_permissions << 6 };

	if (!strcmp(name, XATTR_NAME_POSIX_ACL_DEFAULT)) {
		/* If the owner won't be able to read new files, treat it as closing the folder. */
		if (!(owner_permissions & ACL_READ))
			attr.ia_mode = 0;
	} else if (strcmp(name, XATTR_NAME_POSIX_ACL_ACCESS)) {
		return pinfold_inode_change(policy, dentry, NULL);
	}
	/* Only the owner's bits are known. Assume it is public, so that it isn't adopted. */
	attr.ia_mode |= 0004;
	return pinfold_inode_change(policy, dentry, &attr);
}

PINFOLD_HOOK(6, security_inode_setxattr, struct mnt_idmap *, idmap, struct dentry *, dentry,
	     const char *, name, const void *, value, size_t, size, int, flags)
{
	const struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry first;
	} *acl = value;

	if (!PINFOLD_HAS_ACL_HOOKS && size >= sizeof(*acl))
		return judge_acl(policy, dentry, name, le16_to_cpu(acl->first.e_perm));
	return pinfold_inode_change(policy, dentry, NULL);
}

PINFOLD_HOOK(3, security_inode_removexattr, struct mnt_idmap *, idmap, struct dentry *, dentry,
	     const char *, name)
{
	return pinfold_inode_change(policy, dentry, NULL);
}

#if PINFOLD_HAS_ACL_HOOKS
PINFOLD_HOOK(4, security_inode_set_acl, struct mnt_idmap *, idmap, struct dentry *, dentry,
	     const char *, name, struct posix_acl *, acl)
{
	if (acl && acl->a_count)
		return judge_acl(policy, dentry, name, acl->a_entries[0].e_perm);
	return pinfold_inode_change(policy, dentry, NULL);
}

PINFOLD_HOOK(3, security_inode_remove_acl, struct mnt_idmap *, idmap, struct dentry *, dentry,
	     const char *, name)
{
	return pinfold_inode_change(policy, dentry, NULL);
}
#endif

#if PINFOLD_HAS_FILE_SETATTR_HOOK
PINFOLD_HOOK(2, security_inode_file_setattr, struct dentry *, dentry, struct file_kattr *, attr)
{
	return pinfold_inode_change(policy, dentry, NULL);
}
#endif

const struct pinfold_hook *const pinfold_inode_hooks[] = {
	&security_inode_setattr_hook,
	&security_inode_setxattr_hook,
	&security_inode_removexattr_hook,
#if PINFOLD_HAS_ACL_HOOKS
	&security_inode_set_acl_hook,
	&security_inode_remove_acl_hook,
#endif
#if PINFOLD_HAS_FILE_SETATTR_HOOK
	&security_inode_file_setattr_hook,
#endif
	NULL,
};
