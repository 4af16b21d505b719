// SPDX-License-Identifier: GPL-2.0-only
/* Hooks through which a folder's entry is made, linked, renamed or deleted. */
#include <linux/fs.h>

#include "access.h"
#include "caller.h"
#include "decide.h"
#include "hold.h"
#include "hook.h"

/* For an operation that makes or removes a single name. */
static int judge_entry(const struct pinfold_policy *policy, enum pinfold_op op,
		       const struct dentry *dentry, umode_t mode, const char *text)
{
	struct pinfold_attempt attempt = {
		.op = op,
		.flags = S_ISDIR(mode) ? PINFOLD_RECORD_DIRECTORY : 0,
		.target = dentry,
		.text = text,
		.may_wait = true,
		.may_hold = !special_file(mode),
	};
	struct pinfold_name name;

	if (pinfold_caller_is_stacked(policy->label))
		return 0;
	pinfold_name_match_new(policy, dentry, mode, &name);
	/* An empty folder has no content to check. */
	if (op == PINFOLD_OP_MKDIR && name.rights & PINFOLD_RIGHT_WRITE)
		name.rights &= ~PINFOLD_RIGHT_GUARD;
	pinfold_access_entry(&attempt, dentry->d_sb, &name, mode);
	if (op != PINFOLD_OP_DELETE)
		pinfold_access_arrival(&attempt, &name, mode);
	attempt.internal = name.place == PINFOLD_PLACE_OWN;
	attempt.may_burst = op != PINFOLD_OP_DELETE && !special_file(mode) && !attempt.cause &&
			    !(name.rights & (PINFOLD_RIGHT_LEAD | PINFOLD_RIGHT_PLAIN));
	return pinfold_decide(policy, &attempt);
}

PINFOLD_HOOK(3, security_inode_create, struct inode *, dir, struct dentry *, dentry, umode_t, mode)
{
	/* O_CREAT calls this before the lookup, even in /proc, as for ">/dev/stdout". */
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
 * The only hook that sees a new inode together with its name. A lookup comes here
 * too, but with a dentry that is not hashed yet.
 */
PINFOLD_NOTICE(2, security_d_instantiate, struct dentry *, dentry, struct inode *, inode)
{
	struct pinfold_label *label = inode ? pinfold_current_label() : NULL;
	const struct pinfold_policy *policy;
	struct pinfold_name name;

	if (!label)
		return;
	pinfold_hold_notice_new(label, dentry, inode);
	pinfold_burst_see_inode(&label->questions.burst, dentry, inode);
	if (d_unhashed(dentry) || !pinfold_mode_is_private(inode->i_mode))
		return;
	policy = rcu_dereference(label->policy);
	pinfold_name_match_new(policy, dentry, inode->i_mode, &name);
	pinfold_access_keep(policy, &name, dentry, inode, inode->i_mode);
}

/*
 * Decides a link or rename whose source and target were judged separately. A yes from the
 * supervisor clears the whole cause, so don't ask about the target if the source has one.
 */
static int decide_both_ends(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
			    const struct pinfold_attempt *arrival)
{
	enum pinfold_cause at_source = attempt->cause, at_target = arrival->cause;

	attempt->raised |= arrival->raised;
	if (at_source)
		attempt->flags |= PINFOLD_RECORD_AT_SOURCE;
	if (pinfold_attempt_raise(attempt, at_target) && at_target == PINFOLD_CAUSE_GUARD &&
	    (at_source || !d_is_reg(attempt->source)))
		attempt->may_wait = false;
	return pinfold_decide(policy, attempt);
}

/*
 * Whether the file at @source may be linked or renamed to @target, as far as plain
 * folders go.
 *
 * No file moves or is linked into or out of one. No folder moves within one either, since
 * a hook can't see what a folder holds. Checking a file's link count would not be enough:
 * neither hook holds the inode's lock, so a link could race with a rename.
 *
 * git links a new object into place, and shares it with local clones. So a plain
 * file can have several names, some of them out of the label's reach. Such a file
 * keeps its last component, and can't become one that git writes in place.
 */
static bool stays_plain(const struct dentry *source, const struct pinfold_name *from,
			const struct dentry *target, const struct pinfold_name *to)
{
	unsigned int names = READ_ONCE(d_inode(source)->i_nlink);

	if (!((from->rights | to->rights) & PINFOLD_RIGHT_PLAIN))
		return true;
	if (!(from->rights & to->rights & PINFOLD_RIGHT_PLAIN) || d_is_dir(source))
		return false;
	/* The source was unlinked and is reached by a descriptor. Any link is elsewhere. */
	if (d_unlinked(source))
		return !names;
	return names <= 1 || !strcmp(READ_ONCE(source->d_name.name), target->d_name.name);
}

/* A second name must not give a file more rights, so only a writable file gets one. */
PINFOLD_HOOK(3, security_inode_link, struct dentry *, source, struct inode *, dir, struct dentry *,
	     target)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_LINK,
		.source = source,
		.target = target,
	};
	const struct inode *inode = d_inode(source);
	struct pinfold_attempt arrival = {};
	struct pinfold_name from, to;

	if (pinfold_caller_is_stacked(policy->label))
		return 0;
	pinfold_access_file(policy, &attempt, source, PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE,
			    &from);
	pinfold_name_match_new(policy, target, inode->i_mode, &to);
	pinfold_access_entry(&arrival, target->d_sb, &to, inode->i_mode);
	pinfold_access_arrival(&arrival, &to, inode->i_mode);
	if (!stays_plain(source, &from, target, &to))
		pinfold_attempt_raise(&arrival, PINFOLD_CAUSE_MOVE);
	if (arrival.cause != PINFOLD_CAUSE_GUARD)
		pinfold_access_seal(&attempt, inode);
	/* A held file could be changed through a second name after its release. */
	if (pinfold_label_owning(inode, PINFOLD_OBJECT_HOLD))
		pinfold_attempt_raise(&attempt, PINFOLD_CAUSE_PROTECT);

	/* One approval of a link to a closed file would open that file for good. */
	attempt.may_wait = !attempt.cause;
	/* The checked copy would keep the source's name too, and could be written through it. */
	if (arrival.cause == PINFOLD_CAUSE_GUARD && to.rights & PINFOLD_RIGHT_PLAIN)
		attempt.may_wait = false;
	attempt.internal = from.place == PINFOLD_PLACE_OWN && to.place == PINFOLD_PLACE_OWN;
	if (from.rights & ~to.rights & PINFOLD_RIGHT_WATCH)
		attempt.flags |= PINFOLD_RECORD_WATCHED;
	return decide_both_ends(policy, &attempt, &arrival);
}

/* Judges the file at @source leaving, in @departure, and taking @target's place, in @arrival. */
static void judge_move(const struct pinfold_policy *policy, struct dentry *source,
		       struct pinfold_attempt *departure, const struct dentry *target,
		       struct pinfold_attempt *arrival)
{
	umode_t mode = d_inode(source)->i_mode;
	struct pinfold_name from, to;

	pinfold_name_match(policy, source, mode, &from);
	pinfold_name_match_new(policy, target, mode, &to);
	pinfold_access_entry(departure, source->d_sb, &from, mode);
	pinfold_access_entry(arrival, target->d_sb, &to, mode);
	pinfold_access_arrival(arrival, &to, mode);
	if (!stays_plain(source, &from, target, &to))
		pinfold_attempt_raise(arrival, PINFOLD_CAUSE_MOVE);
	if (!departure->cause)
		pinfold_access_keep(policy, &to, source, d_inode(source), mode);
	departure->internal = from.place == PINFOLD_PLACE_OWN && to.place == PINFOLD_PLACE_OWN;
	if (from.rights & ~to.rights & PINFOLD_RIGHT_WATCH)
		departure->flags |= PINFOLD_RECORD_WATCHED;
	if (!S_ISDIR(mode) || from.place == PINFOLD_PLACE_OWN)
		return;

	/*
	 * Deny moving a folder such as .git outright. After EXDEV, mv would copy it and delete
	 * most of the original.
	 */
	pinfold_attempt_raise(departure, pinfold_access_lead(&from));
	if (to.rights & PINFOLD_RIGHT_PINNED)
		pinfold_attempt_raise(arrival, PINFOLD_CAUSE_FIXED);

	/* If the matcher's states are equal, every name beneath keeps its rights. */
	if ((from.state != to.state || from.place != to.place || from.withheld != to.withheld) &&
	    !pinfold_policy_denies(policy, max(departure->cause, arrival->cause)))
		pinfold_attempt_raise(arrival, PINFOLD_CAUSE_MOVE);
}

PINFOLD_HOOK(5, security_inode_rename, struct inode *, source_dir, struct dentry *, source,
	     struct inode *, target_dir, struct dentry *, target, unsigned int, flags)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_RENAME,
		.flags = d_is_dir(source) ? PINFOLD_RECORD_DIRECTORY : 0,
		.source = source,
		.target = target,
		.change = flags & RENAME_EXCHANGE ? PINFOLD_CHANGE_EXCHANGE : 0,
		.may_wait = !d_is_dir(source) && !(flags & RENAME_EXCHANGE),
		.may_hold = (d_is_reg(source) || d_is_symlink(source)) &&
			    !(flags & RENAME_EXCHANGE),
	};
	struct pinfold_attempt arrival = {};

	if (pinfold_caller_is_stacked(policy->label))
		return 0;
	/* A whiteout is a device node. */
	if (flags & RENAME_WHITEOUT)
		pinfold_attempt_raise(&attempt, PINFOLD_CAUSE_INTEGRITY);
	judge_move(policy, source, &attempt, target, &arrival);
	if (flags & RENAME_EXCHANGE) {
		judge_move(policy, target, &arrival, source, &attempt);
		attempt.flags |= arrival.flags & PINFOLD_RECORD_WATCHED;
	} else if (d_really_is_positive(target)) {
		umode_t mode = d_inode(target)->i_mode;
		struct pinfold_name replaced;

		pinfold_name_match_new(policy, target, mode, &replaced);
		pinfold_access_entry(&arrival, target->d_sb, &replaced, mode);
	}
	return decide_both_ends(policy, &attempt, &arrival);
}

const struct pinfold_hook *const pinfold_entry_hooks[] = {
	&security_inode_create_hook,  &security_inode_mknod_hook,
	&security_inode_mkdir_hook,   &security_inode_symlink_hook,
	&security_inode_unlink_hook,  &security_inode_rmdir_hook,
	&security_inode_link_hook,    &security_inode_rename_hook,
	&security_d_instantiate_hook, NULL,
};
