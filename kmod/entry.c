// SPDX-License-Identifier: GPL-2.0-only
/* Hooks through which a folder's entry is made, linked, renamed or deleted. */
#include <linux/fs.h>

#include "access.h"
#include "caller.h"
#include "hook.h"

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

	if (pinfold_caller_is_stacked(policy->label))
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
 * The only hook that sees a new inode together with its name. A lookup comes here
 * too, but with a dentry that is not hashed yet.
 */
PINFOLD_NOTICE(2, security_d_instantiate, struct dentry *, dentry, struct inode *, inode)
{
	const struct pinfold_policy *policy;
	struct pinfold_name name;

	if (!inode || d_unhashed(dentry) || !pinfold_mode_is_private(inode->i_mode))
		return;
	policy = pinfold_current_policy();
	if (!policy)
		return;
	pinfold_name_match_slot(policy, dentry, inode->i_mode, &name);
	pinfold_access_keep(policy, &name, dentry, inode, inode->i_mode);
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
 * Whether the file at @source may be linked or renamed to @target, as far as plain
 * folders go.
 *
 * Nothing crosses the edge of one, and no folder moves into one, for a hook can't
 * see what a folder holds. Looking at a file's link count would not do: neither
 * hook holds the inode's lock, so a link could race with a rename.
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
	/* Reached by a descriptor, so any name that it has left is another one. */
	if (d_unlinked(source))
		return !names;
	return names <= 1 || !strcmp(READ_ONCE(source->d_name.name), target->d_name.name);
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
	if (!stays_plain(source, &from, target, &to))
		pinfold_request_raise(&arrival, PINFOLD_CAUSE_MOVE);
	if (arrival.cause != PINFOLD_CAUSE_GUARD)
		pinfold_access_seal(&request, inode);

	/* One approval of a link to a closed file would open that file for good. */
	request.may_wait = !request.cause;
	/* The checked copy would keep its name at the source, and could be written by that. */
	if (arrival.cause == PINFOLD_CAUSE_GUARD && to.rights & PINFOLD_RIGHT_PLAIN)
		request.may_wait = false;
	request.notable = to.place != PINFOLD_PLACE_OWN;
	if (from.rights & ~to.rights & PINFOLD_RIGHT_WATCH)
		request.flags |= PINFOLD_RECORD_WATCHED;
	return decide_both_ends(policy, &request, arrival.cause);
}

/* Judges the file at @source leaving, in @departure, and taking @target's place, in @arrival. */
static void judge_move(const struct pinfold_policy *policy, struct dentry *source,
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
	if (!stays_plain(source, &from, target, &to))
		pinfold_request_raise(arrival, PINFOLD_CAUSE_MOVE);
	if (!departure->cause)
		pinfold_access_keep(policy, &to, source, d_inode(source), mode);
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
	if ((from.state != to.state || from.place != to.place || from.withheld != to.withheld) &&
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

const struct pinfold_hook *const pinfold_entry_hooks[] = {
	&security_inode_create_hook,  &security_inode_mknod_hook,
	&security_inode_mkdir_hook,   &security_inode_symlink_hook,
	&security_inode_unlink_hook,  &security_inode_rmdir_hook,
	&security_inode_link_hook,    &security_inode_rename_hook,
	&security_d_instantiate_hook, NULL,
};
