// SPDX-License-Identifier: GPL-2.0-only
/* Hooks for opening a file, and for other ways to learn about its content. */
#include <linux/major.h>
#include <linux/xattr.h>

#include "access.h"
#include "caller.h"
#include "decide.h"
#include "hook.h"
#include "proc.h"
#include "terminal.h"

static u32 wanted_rights(const struct file *file)
{
	u32 want = file->f_mode & FMODE_READ ? PINFOLD_RIGHT_READ : 0;

	/* O_RDONLY | O_TRUNC truncates, and an open with neither mode is for ioctls. */
	if (file->f_mode & FMODE_WRITE || file->f_flags & O_TRUNC || !want)
		want |= PINFOLD_RIGHT_WRITE;
	return want;
}

static bool is_stream(const struct pinfold_label *label, const struct inode *inode, u32 want)
{
	const struct pinfold_object *object;

	hlist_for_each_entry_rcu(object, pinfold_object_bucket(label->objects.table, inode), node)
		if (object->key == inode && object->kind == PINFOLD_OBJECT_STREAM)
			want &= ~object->rights;
	return !want;
}

/* A service manager's child writes itself into the cgroup that it is already in. */
static bool is_own_cgroup_list(const struct dentry *dentry)
{
	return !strcmp(dentry->d_name.name, "cgroup.procs") &&
	       d_inode(dentry->d_parent)->i_ino == cgroup_id(task_dfl_cgroup(current));
}

/* Judges streams, devices and pseudo files by what they are. It waives causes, so it goes first. */
static void judge_special(const struct pinfold_label *label, struct pinfold_attempt *attempt,
			  u32 want)
{
	const struct dentry *dentry = attempt->target;
	const struct inode *inode = d_inode(dentry);

	/* /dev/stdout leads to whatever the user redirected it to. */
	if (is_stream(label, inode, want)) {
		pinfold_attempt_waive(attempt, PINFOLD_CAUSE_CLOSED);
		pinfold_attempt_waive(attempt, PINFOLD_CAUSE_OUTSIDE);
	}
	if (S_ISBLK(inode->i_mode))
		pinfold_attempt_raise(attempt, PINFOLD_CAUSE_INTEGRITY);

	switch (dentry->d_sb->s_magic) {
	case PROC_SUPER_MAGIC:
		pinfold_proc_judge(label, attempt);
		break;
	case CGROUP2_SUPER_MAGIC:
		if (attempt->op == PINFOLD_OP_WRITE && is_own_cgroup_list(dentry))
			pinfold_access_waive_setting(attempt);
		break;
	case DEVPTS_SUPER_MAGIC:
		if (pinfold_terminal_is_own(label, dentry))
			pinfold_attempt_waive(attempt, PINFOLD_CAUSE_CLOSED);
		else if (imajor(inode) == UNIX98_PTY_SLAVE_MAJOR &&
			 !pinfold_name_is_own(label, dentry->d_sb))
			pinfold_attempt_raise(attempt, PINFOLD_CAUSE_OUTSIDE);
		break;
	}
}

/* O_TMPFILE creates a file without calling the create hook. */
static void keep_unnamed(const struct pinfold_policy *policy, const struct file *file)
{
	struct inode *inode = file_inode(file);
	struct pinfold_name name;

	pinfold_name_match(policy, file->f_path.dentry, inode->i_mode, &name);
	pinfold_access_keep(policy, &name, file->f_path.dentry, inode, inode->i_mode);
}

static noinline int judge_open(const struct pinfold_policy *policy, const struct file *file)
{
	const struct inode *inode = file_inode(file);
	u32 want = wanted_rights(file);
	struct pinfold_attempt attempt = {
		.op = want & PINFOLD_RIGHT_WRITE ? PINFOLD_OP_WRITE : PINFOLD_OP_READ,
		.target = file->f_path.dentry,
		.may_wait = !(pinfold_caller_has_ring() && file->f_flags & O_NONBLOCK),
	};
	struct pinfold_name name;

	if (file->f_flags & __O_TMPFILE && !inode->i_nlink)
		keep_unnamed(policy, file);
	judge_special(policy->label, &attempt, want);
	pinfold_access_file(policy, &attempt, attempt.target, want, &name);
	attempt.internal = name.place == PINFOLD_PLACE_OWN;
	if (want & PINFOLD_RIGHT_WRITE)
		pinfold_access_seal(&attempt, inode);
	else if (file->f_flags & __FMODE_EXEC)
		attempt.op = PINFOLD_OP_EXEC;
	/* The label can write to its standard output without any open. */
	if (want & PINFOLD_RIGHT_WRITE && S_ISREG(inode->i_mode) &&
	    !is_stream(policy->label, inode, PINFOLD_RIGHT_WRITE))
		attempt.change = PINFOLD_CHANGE_CONTENT;
	attempt.may_hold = attempt.change;
	/* Tools like ps try every process. */
	if (attempt.cause == PINFOLD_CAUSE_OUTSIDE && inode->i_sb->s_magic == PROC_SUPER_MAGIC)
		attempt.flags |= PINFOLD_RECORD_QUIET;
	/* This may be the restart of a call that asked to create the file, and now finds it. */
	if (file->f_flags & O_CREAT && attempt.cause)
		pinfold_question_forget_creation(&policy->label->questions);
	if (want & PINFOLD_RIGHT_READ && name.rights & PINFOLD_RIGHT_WATCH &&
	    !S_ISDIR(inode->i_mode))
		attempt.flags |= PINFOLD_RECORD_WATCHED;
	return pinfold_decide(policy, &attempt);
}

/* The fast path: most opens are allowed reads of ordinary files, and leave no record. */
static __always_inline bool is_plain_read(const struct pinfold_policy *policy,
					  const struct file *file)
{
	const u32 relevant = PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WATCH | PINFOLD_RIGHT_DENY |
			     PINFOLD_RIGHT_HIDDEN;
	const struct inode *inode = file_inode(file);
	struct pinfold_name name;

	if (wanted_rights(file) != PINFOLD_RIGHT_READ || special_file(inode->i_mode) ||
	    inode->i_sb->s_magic == PROC_SUPER_MAGIC ||
	    pinfold_object_find(policy->label->objects.table, inode, PINFOLD_OBJECT_ALIAS))
		return false;
	pinfold_name_match(policy, file->f_path.dentry, inode->i_mode, &name);
	return (name.rights & relevant) == PINFOLD_RIGHT_READ;
}

PINFOLD_OPEN_HOOK(1, security_file_open, struct file *, file)
{
	/* A file that this very call made was judged, and recorded, as it was made. */
	if (file->f_mode & FMODE_CREATED || pinfold_caller_opens_layer(policy->label, file) ||
	    is_plain_read(policy, file))
		return 0;
	return judge_open(policy, file);
}

static int judge_indirect_read(const struct pinfold_policy *policy, const struct dentry *dentry)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_READ,
		.flags = PINFOLD_RECORD_QUIET,
		.target = dentry,
	};
	struct pinfold_name name;

	pinfold_access_file(policy, &attempt, dentry, PINFOLD_RIGHT_READ, &name);
	return pinfold_decide(policy, &attempt);
}

/* inotify or fanotify on a directory reveals the names in it. */
PINFOLD_HOOK(3, security_path_notify, const struct path *, path, u64, mask, unsigned int, obj_type)
{
	return judge_indirect_read(policy, path->dentry);
}

/* User attributes are content. The others are metadata, which no policy hides. */
PINFOLD_HOOK(2, security_inode_getxattr, struct dentry *, dentry, const char *, name)
{
	if (!str_has_prefix(name, XATTR_USER_PREFIX) || pinfold_caller_is_stacked(policy->label))
		return 0;
	return judge_indirect_read(policy, dentry);
}

const struct pinfold_hook *const pinfold_file_hooks[] = {
	&security_file_open_hook,
	&security_path_notify_hook,
	&security_inode_getxattr_hook,
	NULL,
};
