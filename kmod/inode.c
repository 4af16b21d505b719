// SPDX-License-Identifier: GPL-2.0-only
/* Hooks through which a file is made, linked, renamed, deleted or has its attributes changed. */
#include <linux/fs.h>
#include <linux/posix_acl_xattr.h>

#include "access.h"
#include "caller.h"
#include "hook.h"
#include "inode.h"

/* For an operation that makes or removes a single name. */
static int judge_entry(const struct pinfold_policy *policy, enum pinfold_op op,
		       const struct dentry *dentry, umode_t mode, const char *text)
{
	struct pinfold_request request = {
		.op = op,
		.flags = S_ISDIR(mode) ? PINFOLD_RECORD_DIRECTORY : 0,
		.target = dentry,
		.text = text,
		.may_wait = true,
	};
	struct pinfold_name name;

	/* Some kernels let io_uring bind a socket outside a worker. */
	if (pinfold_caller_is_stacked(policy->label) &&
	    (!S_ISSOCK(mode) || !current->io_uring || pinfold_caller_outranks_label(policy->label)))
		return 0;
	pinfold_name_match_slot(policy, dentry, mode, &name);
	/* An empty folder has no content to check. */
	if (op == PINFOLD_OP_MKDIR && name.rights & PINFOLD_RIGHT_WRITE)
		name.rights &= ~PINFOLD_RIGHT_GUARD;
	pinfold_access_entry(&request, dentry->d_sb, &name, mode);
	if (op != PINFOLD_OP_DELETE)
		pinfold_access_arrival(&request, &name, mode);
	/* A question doesn't say what kind of file is being made. */
	if (request.cause == PINFOLD_CAUSE_GUARD && op == PINFOLD_OP_CREATE && !S_ISREG(mode))
		request.may_wait = false;
	request.notable = name.place != PINFOLD_PLACE_OWN;
	return pinfold_request_decide(policy, &request);
}

PINFOLD_HOOK(3, security_inode_create, struct inode *, dir, struct dentry *, dentry, umode_t, mode)
{
	/* open() asks before it looks, as for ">/dev/stdout" in /proc, where nothing can be made. */
	if (d_in_lookup(dentry) && !dir->i_op->create)
		return 0;
	return judge_entry(policy, PINFOLD_OP_CREATE, dentry, S_IFREG, NULL);
}

PINFOLD_HOOK(4, security_inode_mknod, struct inode *, dir, struct dentry *, dentry, umode_t, mode,
	     dev_t, dev)
{
	return judge_entry(policy, PINFOLD_OP_CREATE, dentry, mode, NULL);
}

PINFOLD_HOOK(3, security_inode_mkdir, struct inode *, dir, struct dentry *, dentry, umode_t, mode)
{
	return judge_entry(policy, PINFOLD_OP_MKDIR, dentry, S_IFDIR, NULL);
}

PINFOLD_HOOK(3, security_inode_symlink, struct inode *, dir, struct dentry *, dentry, const char *,
	     content)
{
	return judge_entry(policy, PINFOLD_OP_SYMLINK, dentry, S_IFLNK, content);
}

PINFOLD_HOOK(2, security_inode_unlink, struct inode *, dir, struct dentry *, dentry)
{
	return judge_entry(policy, PINFOLD_OP_DELETE, dentry, d_inode(dentry)->i_mode, NULL);
}

PINFOLD_HOOK(2, security_inode_rmdir, struct inode *, dir, struct dentry *, dentry)
{
	return judge_entry(policy, PINFOLD_OP_DELETE, dentry, S_IFDIR, NULL);
}

/*
 * Decides a link or rename whose two ends have been judged apart. The supervisor's
 * word must settle no more than the one thing that it was asked.
 */
static int decide_both_ends(const struct pinfold_policy *policy, struct pinfold_request *request,
			    enum pinfold_cause at_target)
{
	enum pinfold_cause at_source = request->cause;

	if (at_source)
		request->flags |= PINFOLD_RECORD_AT_SOURCE;
	if (pinfold_request_raise(request, at_target) && at_target == PINFOLD_CAUSE_GUARD &&
	    (at_source || !d_is_reg(request->source)))
		request->may_wait = false;
	return pinfold_request_decide(policy, request);
}

/*
 * Whether the file at @source, which has other names or is getting one, may go to
 * @target. All of a plain file's names are plain, and one that has several keeps
 * its last component: git links a new object into place, and shares it with clones.
 */
static bool may_share(const struct dentry *source, const struct pinfold_name *from,
		      const struct dentry *target, const struct pinfold_name *to)
{
	if (!((from->rights | to->rights) & PINFOLD_RIGHT_PLAIN))
		return true;
	return from->rights & to->rights & PINFOLD_RIGHT_PLAIN &&
	       (d_inode(source)->i_nlink <= 1 || !strcmp(source->d_name.name, target->d_name.name));
}

/* A second name must not give a file more rights, so only a writable file gets one. */
PINFOLD_HOOK(3, security_inode_link, struct dentry *, source, struct inode *, dir, struct dentry *,
	     target)
{
	struct pinfold_request request = {
		.op = PINFOLD_OP_LINK,
		.source = source,
		.target = target,
	};
	const struct inode *inode = d_inode(source);
	struct pinfold_request arrival = {};
	struct pinfold_name from, to;

	if (pinfold_caller_is_stacked(policy->label))
		return 0;
	pinfold_access_file(policy, &request, source, PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE,
			    &from);
	pinfold_name_match_slot(policy, target, inode->i_mode, &to);
	pinfold_access_entry(&arrival, target->d_sb, &to, inode->i_mode);
	pinfold_access_arrival(&arrival, &to, inode->i_mode);
	/* The name that a descriptor was opened by says nothing of where the file is now. */
	if (!may_share(source, &from, target, &to) || (d_unlinked(source) && inode->i_nlink))
		pinfold_request_raise(&arrival, PINFOLD_CAUSE_MOVE);
	if (arrival.cause != PINFOLD_CAUSE_GUARD)
		pinfold_access_seal(&request, inode);

	/* One approval of a link to a closed file would open that file for good. */
	request.may_wait = !request.cause;
	request.notable = to.place != PINFOLD_PLACE_OWN;
	if (from.rights & ~to.rights & PINFOLD_RIGHT_WATCH)
		request.flags |= PINFOLD_RECORD_WATCHED;
	return decide_both_ends(policy, &request, arrival.cause);
}

/* Judges the file at @source leaving, in @departure, and taking @target's place, in @arrival. */
static void judge_move(const struct pinfold_policy *policy, const struct dentry *source,
		       struct pinfold_request *departure, const struct dentry *target,
		       struct pinfold_request *arrival)
{
	umode_t mode = d_inode(source)->i_mode;
	struct pinfold_name from, to;

	pinfold_name_match(policy, source, mode, &from);
	pinfold_name_match_slot(policy, target, mode, &to);
	pinfold_access_entry(departure, source->d_sb, &from, mode);
	pinfold_access_entry(arrival, target->d_sb, &to, mode);
	pinfold_access_arrival(arrival, &to, mode);
	if (!S_ISDIR(mode) && d_inode(source)->i_nlink > 1 &&
	    !may_share(source, &from, target, &to))
		pinfold_request_raise(arrival, PINFOLD_CAUSE_MOVE);
	departure->notable = from.place != PINFOLD_PLACE_OWN;
	if (from.rights & ~to.rights & PINFOLD_RIGHT_WATCH)
		departure->flags |= PINFOLD_RECORD_WATCHED;
	if (!S_ISDIR(mode) || from.place == PINFOLD_PLACE_OWN)
		return;

	/* A lead gets no EXDEV, which would have mv delete all but the protected files in it. */
	pinfold_request_raise(departure, pinfold_access_lead(&from));
	if (to.rights & PINFOLD_RIGHT_PINNED)
		pinfold_request_raise(arrival, PINFOLD_CAUSE_FIXED);

	/* From equal states, every name beneath has equal rights. */
	if ((from.state != to.state || from.place != to.place) &&
	    !pinfold_policy_denies(policy, max(departure->cause, arrival->cause)))
		pinfold_request_raise(arrival, PINFOLD_CAUSE_MOVE);
}

PINFOLD_HOOK(5, security_inode_rename, struct inode *, source_dir, struct dentry *, source,
	     struct inode *, target_dir, struct dentry *, target, unsigned int, flags)
{
	struct pinfold_request request = {
		.op = PINFOLD_OP_RENAME,
		.flags = d_is_dir(source) ? PINFOLD_RECORD_DIRECTORY : 0,
		.source = source,
		.target = target,
		.may_wait = !d_is_dir(source) && !(flags & RENAME_EXCHANGE),
	};
	struct pinfold_request arrival = {};

	if (pinfold_caller_is_stacked(policy->label))
		return 0;
	/* It leaves a device node behind. */
	if (flags & RENAME_WHITEOUT)
		pinfold_request_raise(&request, PINFOLD_CAUSE_INTEGRITY);
	judge_move(policy, source, &request, target, &arrival);
	if (flags & RENAME_EXCHANGE) {
		judge_move(policy, target, &arrival, source, &request);
		request.flags |= arrival.flags & PINFOLD_RECORD_WATCHED;
	} else if (d_really_is_positive(target)) {
		umode_t mode = d_inode(target)->i_mode;
		struct pinfold_name replaced;

		pinfold_name_match_slot(policy, target, mode, &replaced);
		pinfold_access_entry(&arrival, target->d_sb, &replaced, mode);
	}
	return decide_both_ends(policy, &request, arrival.cause);
}

static bool changes_only(const struct iattr *attr, unsigned int allowed)
{
	allowed |= ATTR_ATIME | ATTR_MTIME | ATTR_CTIME | ATTR_ATIME_SET | ATTR_MTIME_SET |
		   ATTR_TIMES_SET | ATTR_TOUCH;
	return attr && !(attr->ia_valid & ~allowed);
}

/* A folder that its owner can't search hides the restricted names in it from the outside. */
static bool closes_folder(const struct inode *inode, const struct iattr *attr)
{
	return S_ISDIR(inode->i_mode) && attr && attr->ia_valid & ATTR_MODE &&
	       inode->i_mode & ~attr->ia_mode & 0100;
}

/*
 * Whether a guard has nothing against the change. git probes the file system with a
 * chmod of its config, and sets itself up wrong if it can't. The owner's read bit
 * must stay as it is, so that no file becomes a draft, or stops being one.
 */
static bool keeps_content_safe(const struct inode *inode, const struct iattr *attr)
{
	if (S_ISDIR(inode->i_mode))
		return !closes_folder(inode, attr);
	if (!changes_only(attr, ATTR_MODE))
		return false;
	return !(attr->ia_valid & ATTR_MODE) ||
	       (attr->ia_mode & inode->i_mode & 0400 && !(attr->ia_mode & ~inode->i_mode & 07022));
}

int pinfold_inode_change(const struct pinfold_policy *policy, const struct dentry *dentry,
			 const struct iattr *attr)
{
	struct pinfold_request request = {
		.op = PINFOLD_OP_SETATTR,
		.target = dentry,
		.may_wait = true,
	};
	bool own_terminal = pinfold_access_is_own_terminal(policy->label, dentry);
	const struct inode *inode = d_inode(dentry);
	struct pinfold_name name;

	if (pinfold_caller_is_stacked(policy->label))
		return 0;
	if (own_terminal)
		pinfold_request_waive(&request, PINFOLD_CAUSE_CLOSED);
	if (keeps_content_safe(inode, attr))
		pinfold_request_waive(&request, PINFOLD_CAUSE_GUARD);

	pinfold_access_file(policy, &request, dentry, PINFOLD_RIGHT_WRITE, &name);
	if (name.place == PINFOLD_PLACE_OWN)
		return 0;
	pinfold_access_seal(&request, inode);
	if (closes_folder(inode, attr) && !(name.rights & PINFOLD_RIGHT_GUARD))
		pinfold_request_raise(&request, pinfold_access_lead(&name));

	/* Write access to a device doesn't allow chmod or chown. */
	if ((S_ISCHR(inode->i_mode) || S_ISBLK(inode->i_mode)) && !own_terminal &&
	    !changes_only(attr, 0))
		pinfold_request_raise(&request, PINFOLD_CAUSE_OUTSIDE);
	request.notable = !own_terminal;
	return pinfold_request_decide(policy, &request);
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
static int judge_acl(const struct pinfold_policy *policy, const struct dentry *dentry,
		     const char *name, u16 owner_permissions)
{
	/* It can also name other owners, so it never passes for a mere chmod. */
	struct iattr attr = { .ia_valid = ATTR_MODE | ATTR_GID, .ia_mode = owner_permissions << 6 };

	return pinfold_inode_change(policy, dentry,
				    strcmp(name, XATTR_NAME_POSIX_ACL_ACCESS) ? NULL : &attr);
}

PINFOLD_HOOK(6, security_inode_setxattr, struct mnt_idmap *, idmap, struct dentry *, dentry,
	     const char *, name, const void *, value, size_t, size, int, flags)
{
	const struct posix_acl_xattr_header *header = value;
	const struct posix_acl_xattr_entry *first = value + sizeof(*header);

	if (!PINFOLD_HAS_ACL_HOOKS && size >= sizeof(*header) + sizeof(*first))
		return judge_acl(policy, dentry, name, le16_to_cpu(first->e_perm));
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
	&security_inode_create_hook,
	&security_inode_mknod_hook,
	&security_inode_mkdir_hook,
	&security_inode_symlink_hook,
	&security_inode_unlink_hook,
	&security_inode_rmdir_hook,
	&security_inode_link_hook,
	&security_inode_rename_hook,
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
