// SPDX-License-Identifier: GPL-2.0-only
#include <linux/btrfs.h>
#include <linux/fs.h>

#include "caller.h"
#include "hook.h"
#include "keep.h"
#include "keep_question.h"
#include "record.h"

static bool is_in_place(const struct pinfold_attempt *attempt)
{
	return attempt->op == PINFOLD_OP_WRITE || attempt->op == PINFOLD_OP_SETATTR;
}

static bool changes_a_file(const struct pinfold_attempt *attempt)
{
	const struct inode *inode;

	if (attempt->internal || attempt->op < PINFOLD_OP_WRITE || attempt->op > PINFOLD_OP_SETATTR)
		return false;
	if (!is_in_place(attempt))
		return true;
	inode = d_inode(attempt->target);
	if (!READ_ONCE(inode->i_nlink) || S_ISCHR(inode->i_mode) || S_ISBLK(inode->i_mode))
		return false;
	/* Undo leaves a folder's times as they are. */
	if (attempt->times_only && S_ISDIR(inode->i_mode))
		return false;
	return attempt->op == PINFOLD_OP_SETATTR || attempt->change & PINFOLD_CHANGE_CONTENT;
}

/* Such a file may have a kept name, whatever this one is, or one in the supervisor's store. */
static bool has_other_names(const struct dentry *dentry)
{
	return d_is_reg(dentry) && (READ_ONCE(d_inode(dentry)->i_nlink) > 1 || d_unlinked(dentry));
}

/* No hook sees the names that these make or delete. Only monitor mode lets them get this far. */
static bool changes_a_subvolume(const struct pinfold_attempt *attempt)
{
	if (attempt->op != PINFOLD_OP_IOCTL)
		return false;
	switch (attempt->detail) {
	case BTRFS_IOC_SNAP_CREATE:
	case BTRFS_IOC_SNAP_CREATE_V2:
	case BTRFS_IOC_SNAP_DESTROY:
	case BTRFS_IOC_SNAP_DESTROY_V2:
	case BTRFS_IOC_SUBVOL_CREATE:
	case BTRFS_IOC_SUBVOL_CREATE_V2:
		return true;
	}
	return false;
}

static bool touches_kept_name_as(const struct pinfold_dfa *dfa, const struct pinfold_record *record,
				 bool folder)
{
	const char *target = (const char *)(record + 1) + record->exe_len;
	u32 to = pinfold_dfa_keep_state(dfa, target, record->target_len, folder), from;

	if (pinfold_dfa_keeps(dfa, to))
		return true;
	if (!record->source_len)
		return false;
	from = pinfold_dfa_keep_state(dfa, target + record->target_len, record->source_len, folder);
	/* A folder that isn't kept may hold one that is. Its two names then differ in state. */
	return pinfold_dfa_keeps(dfa, from) || (folder && from != to);
}

static bool touches_kept_name(const struct pinfold_dfa *dfa, const struct pinfold_record *record,
			      const struct pinfold_attempt *attempt)
{
	/* The part that was cut out may be what makes it a kept name. */
	if (max(record->target_len, record->source_len) == PINFOLD_PATH_MAX)
		return true;
	/* The two files of an exchange need not be of one kind. */
	return touches_kept_name_as(dfa, record, record->flags & PINFOLD_RECORD_DIRECTORY) ||
	       (attempt->change & PINFOLD_CHANGE_EXCHANGE &&
		touches_kept_name_as(dfa, record, d_is_dir(attempt->target)));
}

/* The supervisor knows held files by their paths, so it must also hear of a folder that moves. */
static bool concerns_holds(const struct pinfold_label *label, const struct pinfold_attempt *attempt)
{
	return attempt->change & PINFOLD_CHANGE_HELD ||
	       (READ_ONCE(label->has_held) && attempt->op == PINFOLD_OP_RENAME &&
		(d_is_dir(attempt->source) || attempt->change & PINFOLD_CHANGE_EXCHANGE));
}

/* Adds what lets the supervisor check that the paths lead it to the same files. */
static void identify(struct pinfold_record *record, const struct pinfold_attempt *attempt)
{
	const struct inode *inode = d_inode(attempt->target);

	record->cause = PINFOLD_CAUSE_UNKEPT;
	record->flags &= PINFOLD_RECORD_DIRECTORY | PINFOLD_RECORD_TRUNCATED;
	record->detail = attempt->change;
	if (attempt->cause == PINFOLD_CAUSE_GUARD)
		record->detail |= PINFOLD_CHANGE_GUARDED;
	if (d_unlinked(attempt->source ?: attempt->target) && (attempt->source || inode))
		record->detail |= PINFOLD_CHANGE_UNLINKED;
	record->inode = inode ? inode->i_ino : 0;
	/* Only the hooks for a folder's entries hold the lock that keeps d_parent stable. */
	record->parent_inode = is_in_place(attempt) ? 0 : d_inode(attempt->target->d_parent)->i_ino;
	record->peer = attempt->source ? d_inode(attempt->source)->i_ino : 0;
}

static enum pinfold_answer ask(struct pinfold_label *label, const struct pinfold_record *record,
			       const struct pinfold_attempt *attempt, char **reason)
{
	if (!pinfold_caller_can_restart())
		return PINFOLD_ANSWER_NONE;
	return pinfold_keep_question_ask(&label->questions, record, attempt, reason);
}

static bool amends_new_file(struct pinfold_label *label, const struct pinfold_attempt *attempt)
{
	return attempt->op == PINFOLD_OP_SETATTR && !attempt->cause &&
	       !has_other_names(attempt->target) && pinfold_caller_can_restart() &&
	       pinfold_burst_amend(&label->questions.burst, d_inode(attempt->target));
}

enum pinfold_answer pinfold_keep_ask(const struct pinfold_policy *policy,
				     struct pinfold_attempt *attempt, char **reason)
{
	enum pinfold_answer answer = PINFOLD_ANSWER_YES;
	struct pinfold_record *record, header;

	if (!pinfold_policy_has(policy, PINFOLD_TABLE_KEEP))
		return PINFOLD_ANSWER_YES;
	if (!(attempt->change & PINFOLD_CHANGE_HELD) && !changes_a_file(attempt))
		return changes_a_subvolume(attempt) ? PINFOLD_ANSWER_NONE : PINFOLD_ANSWER_YES;
	attempt->in_burst = amends_new_file(policy->label, attempt);
	if (attempt->in_burst)
		return PINFOLD_ANSWER_YES;

	record = pinfold_record_get(policy, attempt, PINFOLD_VERDICT_DENY, &header);
	identify(record, attempt);
	if (!record->target_len)
		answer = PINFOLD_ANSWER_NONE;
	else if (concerns_holds(policy->label, attempt) ||
		 touches_kept_name(&policy->dfa, record, attempt) ||
		 (is_in_place(attempt) && has_other_names(attempt->target)))
		answer = ask(policy->label, record, attempt, reason);
	pinfold_record_put(record, &header);
	return answer;
}

#ifdef CONFIG_IO_URING
/*
 * An io_uring operation can't wait for the supervisor. libuv, and so Node.js, sends its file
 * operations through a ring with a polling thread, and uses system calls if it can't have one.
 */
PINFOLD_DEFINE_HOOK(int, TASK, 1, security_uring_sqpoll, void, );

static int call_security_uring_sqpoll(const struct pinfold_policy *policy, struct ftrace_regs *regs)
{
	return pinfold_policy_has(policy, PINFOLD_TABLE_KEEP) ? -EPERM : 0;
}
#endif

const struct pinfold_hook *const pinfold_keep_hooks[] = {
#ifdef CONFIG_IO_URING
	&security_uring_sqpoll_hook,
#endif
	NULL,
};
