// SPDX-License-Identifier: GPL-2.0-only
/*
 * ioctl() and fcntl(). A file system's own ioctls pass no other hook, though
 * they can make whole trees, so files and terminals get only those listed here.
 */
#include <linux/btrfs.h>
#include <linux/fiemap.h>
#include <linux/fscrypt.h>
#include <linux/fsverity.h>
#include <linux/major.h>
#include <linux/sockios.h>
#include <linux/tty.h>

#include "hook.h"
#include "inode.h"
#include "label.h"
#include "name.h"
#include "owner.h"
#include "request.h"

#define PTMX_DEVICE MKDEV(TTYAUX_MAJOR, 2)

static bool is_terminal(const struct inode *inode)
{
	return S_ISCHR(inode->i_mode) &&
	       (imajor(inode) == TTY_MAJOR || imajor(inode) == TTYAUX_MAJOR ||
		imajor(inode) == UNIX98_PTY_SLAVE_MAJOR);
}

/* Programs try these on any descriptor, to learn whether it is a terminal. */
static bool is_harmless_anywhere(unsigned int cmd)
{
	switch (cmd) {
	case FIOCLEX:
	case FIONCLEX:
	case FIONBIO:
	case FIONREAD:
	case FIOQSIZE:
	case TCGETS ... TIOCOUTQ:
	case TIOCGWINSZ ... TIOCSSOFTCAR:
	case TCGETS2:
	case TCSETS2:
	case TCSETSW2:
	case TCSETSF2:
	case TCSBRKP:
	case TIOCSBRK:
	case TIOCCBRK:
	case TIOCGDEV:
	case TIOCGETD:
	case TIOCGEXCL:
	case TIOCGPKT:
	case TIOCGPTLCK:
	case TIOCGPTN:
	case TIOCGPTPEER:
	case TIOCGSID:
	case TIOCNOTTY:
	case TIOCPKT:
	case TIOCSIG:
	case TIOCSPTLCK:
		return true;
	}
	return false;
}

/* These only report, or write through a descriptor that is open for writing. */
static bool is_harmless_on_file(unsigned int cmd)
{
	switch (cmd) {
	case FICLONE:
	case FICLONERANGE:
	case FIGETBSZ:
	case FS_IOC_FIEMAP:
	case FS_IOC_FSGETXATTR:
	case FS_IOC_GETFLAGS:
	case FS_IOC32_GETFLAGS:
	case FS_IOC_GETFSLABEL:
	case FS_IOC_GETVERSION:
	case FS_IOC32_GETVERSION:
	case FS_IOC_GET_ENCRYPTION_POLICY:
	case FS_IOC_GET_ENCRYPTION_POLICY_EX:
	case FS_IOC_MEASURE_VERITY:
	case BTRFS_IOC_FS_INFO:
		return true;
	}
	return false;
}

static int refuse(const struct pinfold_policy *policy, const struct file *file, unsigned int cmd,
		  enum pinfold_cause cause, bool quiet)
{
	struct pinfold_request request = {
		.op = PINFOLD_OP_IOCTL,
		.cause = cause,
		.flags = quiet ? PINFOLD_RECORD_QUIET : 0,
		.detail = cmd,
		.target = file->f_path.dentry,
	};

	return pinfold_request_decide(policy, &request);
}

/* No slave can be opened until whoever made the pty unlocks it. */
static int claim_pty(struct pinfold_label *label, const struct file *file)
{
	const struct inode *inode = file_inode(file);
	const struct tty_file_private *master = file->private_data;

	if (!S_ISCHR(inode->i_mode) || inode->i_rdev != PTMX_DEVICE)
		return 0;
	return pinfold_object_track(label, master->tty->link, PINFOLD_OBJECT_TERMINAL);
}

static int judge_async(const struct pinfold_policy *policy, struct file *file)
{
	/* A terminal would make its foreground process group the owner. */
	if (is_terminal(file_inode(file)))
		return refuse(policy, file, FIOASYNC, PINFOLD_CAUSE_IOCTL, true);
	return pinfold_owner_use(policy, file);
}

static int judge_ioctl(const struct pinfold_policy *policy, struct file *file, unsigned int cmd)
{
	const struct inode *inode = file_inode(file);

	switch (cmd) {
	case TIOCSPTLCK:
		return claim_pty(policy->label, file);
	case TIOCCONS:
	case TIOCLINUX:
	case TIOCSETD:
	case TIOCSTI:
		/* What is typed into a terminal, the user's shell runs later. */
		return refuse(policy, file, cmd, PINFOLD_CAUSE_INTEGRITY, false);
	case FIOASYNC:
		return judge_async(policy, file);
	case FIOSETOWN:
	case SIOCSPGRP:
		/* As F_SETOWN_EX. */
		return refuse(policy, file, cmd, PINFOLD_CAUSE_INTEGRITY, false);
	}
	if (is_harmless_anywhere(cmd))
		return 0;
	if (is_terminal(inode))
		return refuse(policy, file, cmd, PINFOLD_CAUSE_IOCTL, true);

	/* A device's ioctls come with the grant to open it. */
	if (special_file(inode->i_mode) || pinfold_name_is_anonymous(inode->i_sb) ||
	    inode->i_sb->s_magic == PROC_SUPER_MAGIC || is_harmless_on_file(cmd))
		return 0;
	if (cmd == FS_IOC_SETFLAGS || cmd == FS_IOC32_SETFLAGS || cmd == FS_IOC_FSSETXATTR)
		return pinfold_inode_change(policy, file->f_path.dentry, NULL);
	return refuse(policy, file, cmd, PINFOLD_CAUSE_IOCTL, _IOC_DIR(cmd) == _IOC_READ);
}

PINFOLD_HOOK(3, security_file_ioctl, struct file *, file, unsigned int, cmd, unsigned long, arg)
{
	return judge_ioctl(policy, file, cmd);
}

PINFOLD_HOOK(3, security_file_ioctl_compat, struct file *, file, unsigned int, cmd, unsigned long,
	     arg)
{
	return judge_ioctl(policy, file, cmd);
}

PINFOLD_HOOK(3, security_file_fcntl, struct file *, file, unsigned int, cmd, unsigned long, arg)
{
	switch (cmd) {
	case F_SETOWN:
		return pinfold_owner_set(policy, file, arg);
	case F_SETOWN_EX:
		/* Its argument is in memory that could change after the check. */
		return refuse(policy, file, cmd, PINFOLD_CAUSE_INTEGRITY, false);
	case F_NOTIFY:
	case F_SETLEASE:
	case F_SETSIG:
		return pinfold_owner_use(policy, file);
	case F_SETFL:
		return arg & ~file->f_flags & FASYNC ? judge_async(policy, file) : 0;
	}
	return 0;
}

const struct pinfold_hook *const pinfold_ioctl_hooks[] = {
	&security_file_ioctl_hook,
	&security_file_ioctl_compat_hook,
	&security_file_fcntl_hook,
	NULL,
};
