// SPDX-License-Identifier: GPL-2.0-only
#include <linux/dcache.h>

#include "attempt.h"
#include "superblock.h"

/*
 * Whatever has a cause is recorded, in every mode. Of the rest, the log keeps what tells
 * the story of a run: changes to files, programs that start, and connections.
 */
bool pinfold_attempt_is_recorded(const struct pinfold_attempt *attempt)
{
	if (attempt->cause || attempt->flags & (PINFOLD_RECORD_WATCHED | PINFOLD_RECORD_ANSWERED))
		return true;
	if (attempt->internal)
		return false;

	switch (attempt->op) {
	case PINFOLD_OP_WRITE:
		return d_is_reg(attempt->target) &&
		       !pinfold_superblock_is_kernel_interface(attempt->target->d_sb);
	case PINFOLD_OP_CREATE:
	case PINFOLD_OP_MKDIR:
	case PINFOLD_OP_SYMLINK:
	case PINFOLD_OP_LINK:
	case PINFOLD_OP_RENAME:
	case PINFOLD_OP_DELETE:
		return true;
	case PINFOLD_OP_SETATTR:
		/* The record of its creation is a moment old. */
		return !(attempt->times_only && attempt->in_burst);
	case PINFOLD_OP_EXEC:
		/* Several hooks judge one exec. Only the last has the program's arguments. */
		return attempt->bprm;
	case PINFOLD_OP_CONNECT:
		/* The proxy makes its own records, with host names. */
		return !attempt->proxied && !attempt->unserved;
	default:
		return false;
	}
}

int pinfold_attempt_error(const struct pinfold_attempt *attempt)
{
	/* After EXDEV, mv copies the files one by one, and each of them is judged. */
	if (attempt->cause == PINFOLD_CAUSE_MOVE)
		return -EXDEV;
	if (attempt->op == PINFOLD_OP_IOCTL || attempt->op >= PINFOLD_OP_SIGNAL)
		return -EPERM;
	return -EACCES;
}
