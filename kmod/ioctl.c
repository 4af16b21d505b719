// SPDX-License-Identifier: GPL-2.0-only
/*
 * ioctl(). A file system's own ioctls reach no other hook, though some create whole
 * trees. So on files and terminals, a label may use only the commands listed here.
 */
#include <linux/btrfs.h>
#include <linux/fiemap.h>
#include <linux/fscrypt.h>
#include <linux/fsverity.h>
#include <linux/sockios.h>
#include <linux/tty.h>

#include "decide.h"
#include "hook.h"
#include "inode.h"
#include "ioctl.h"
#include "label.h"
#include "owner.h"
#include "superblock.h"
#include "terminal.h"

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

int pinfold_ioctl_refuse(const struct pinfold_policy *policy, const struct file *file,
			 unsigned int cmd, enum pinfold_cause cause, bool quiet)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_IOCTL,
		.cause = cause,
		.flags = quiet ? PINFOLD_RECORD_QUIET : 0,
		.detail = cmd,
		.target = file->f_path.dentry,
	};

	return pinfold_decide(policy, &attempt);
}

int pinfold_ioctl_judge_async(const struct pinfold_policy *policy, struct file *file)
{
	/* On a terminal, O_ASYNC makes the foreground process group the file's owner. */
	if (pinfold_terminal_is_tty(file_inode(file)))
		return pinfold_ioctl_refuse(policy, file, FIOASYNC, PINFOLD_CAUSE_IOCTL, true);
	return pinfold_owner_use(policy, file);
}

static int judge_ioctl(const struct pinfold_policy *policy, struct file *file, unsigned int cmd)
{
	const struct inode *inode = file_inode(file);

	switch (cmd) {
	case TIOCSPTLCK:
		return pinfold_terminal_adopt(policy->label, file);
	case TIOCCONS:
	case TIOCLINUX:
	case TIOCSETD:
	case TIOCSTI:
		/* These can inject input, which the user's shell would run outside the label. */
		return pinfold_ioctl_refuse(policy, file, cmd, PINFOLD_CAUSE_INTEGRITY, false);
	case FIOASYNC:
		return pinfold_ioctl_judge_async(policy, file);
	case FIOSETOWN:
	case SIOCSPGRP:
		/* The argument is in user memory, and could change after the check. */
		return pinfold_ioctl_refuse(policy, file, cmd, PINFOLD_CAUSE_INTEGRITY, false);
	}
	if (is_harmless_anywhere(cmd))
		return 0;
	if (pinfold_terminal_is_tty(inode))
		return pinfold_ioctl_refuse(policy, file, cmd, PINFOLD_CAUSE_IOCTL, true);

	/* A label that may open a device may use all of its ioctls. */
	if (special_file(inode->i_mode) || pinfold_superblock_is_anonymous(inode->i_sb) ||
	    inode->i_sb->s_magic == PROC_SUPER_MAGIC || is_harmless_on_file(cmd))
		return 0;
	if (cmd == FS_IOC_SETFLAGS || cmd == FS_IOC32_SETFLAGS || cmd == FS_IOC_FSSETXATTR)
		return pinfold_inode_change(policy, file->f_path.dentry, NULL);
	return pinfold_ioctl_refuse(policy, file, cmd, PINFOLD_CAUSE_IOCTL,
				    _IOC_DIR(cmd) == _IOC_READ);
}

PINFOLD_HOOK(3, security_file_ioctl, struct file *, file, unsigned int, cmd, unsigned long, arg)
{
	return judge_ioctl(policy, file, cmd);
}

#if PINFOLD_HAS_COMPAT_IOCTL_HOOK
PINFOLD_HOOK(3, security_file_ioctl_compat, struct file *, file, unsigned int, cmd, unsigned long,
	     arg)
{
	return judge_ioctl(policy, file, cmd);
}
#endif

const struct pinfold_hook *const pinfold_ioctl_hooks[] = {
	&security_file_ioctl_hook,
#if PINFOLD_HAS_COMPAT_IOCTL_HOOK
	&security_file_ioctl_compat_hook,
#endif
	NULL,
};
