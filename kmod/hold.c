// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/slab.h>

#include "caller.h"
#include "hold.h"
#include "hook.h"
#include "keep_question.h"
#include "mark.h"

atomic_t pinfold_hold_count __read_mostly;

static bool holds(const struct pinfold_label *label, const struct dentry *dentry)
{
	return d_really_is_positive(dentry) &&
	       pinfold_label_owning(d_inode(dentry), PINFOLD_OBJECT_HOLD) == label;
}

bool __pinfold_hold_refuses(const struct inode *inode)
{
	const struct pinfold_label *label;
	bool refused;

	rcu_read_lock();
	label = pinfold_label_owning(inode, PINFOLD_OBJECT_HOLD);
	refused = label && label != pinfold_task_label(current) &&
		  !pinfold_listener_is(&label->questions.supervisor, current) &&
		  !pinfold_listener_is(&label->inspector, current);
	rcu_read_unlock();
	return refused;
}

bool pinfold_hold_applies(const struct pinfold_policy *policy,
			  const struct pinfold_attempt *attempt)
{
	/* A yes clears every cause. The supervisor judges names, and can't see the others. */
	const u64 by_name = BIT_ULL(PINFOLD_CAUSE_NONE) | BIT_ULL(PINFOLD_CAUSE_MOVE) |
			    BIT_ULL(PINFOLD_CAUSE_GUARD) | BIT_ULL(PINFOLD_CAUSE_LEAD) |
			    BIT_ULL(PINFOLD_CAUSE_PROTECT);

	if (!attempt->may_hold || attempt->cause < PINFOLD_CAUSE_GUARD ||
	    attempt->raised & ~by_name || attempt->flags & PINFOLD_RECORD_ALIAS ||
	    !pinfold_policy_has(policy, PINFOLD_TABLE_HOLD) ||
	    !pinfold_policy_has(policy, PINFOLD_TABLE_KEEP))
		return false;
	/* Where the cause doesn't deny, nor must a question that can't be asked. */
	if (!pinfold_policy_denies(policy, attempt->cause) &&
	    (!pinfold_caller_can_restart() ||
	     !pinfold_listener_alive(&policy->label->questions.supervisor)))
		return false;
	if (attempt->cause != PINFOLD_CAUSE_GUARD ||
	    (attempt->op != PINFOLD_OP_RENAME && attempt->op != PINFOLD_OP_DELETE))
		return true;
	/* A guard checks these beforehand, unless the supervisor has held one of the files. */
	return holds(policy->label, attempt->target) ||
	       (attempt->source && holds(policy->label, attempt->source));
}

/* fsnotify calls this, and module exit waits for that call to return. */
static void put_references(struct pinfold_object *hold)
{
	atomic_dec(&pinfold_hold_count);
	pinfold_label_put(hold->data);
	module_put(THIS_MODULE);
}

/* Call it just before @hold is linked. The label is registered, or the caller counts it. */
static bool get_references(struct pinfold_label *label, struct pinfold_object *hold)
{
	if (!try_module_get(THIS_MODULE))
		return false;
	if (!kref_get_unless_zero(&label->ref)) {
		module_put(THIS_MODULE);
		return false;
	}
	hold->data = label;
	hold->freed = put_references;
	/* Fully ordered, so that whoever finds the inode also sees the count. */
	atomic_inc_return(&pinfold_hold_count);
	return true;
}

static struct pinfold_object *alloc_hold(struct pinfold_label *label, struct inode *inode,
					 gfp_t gfp)
{
	if (READ_ONCE(label->objects.held) >= PINFOLD_OBJECTS_MAX)
		return NULL;
	return pinfold_object_alloc(&label->objects, inode, PINFOLD_OBJECT_HOLD, "", gfp);
}

/* The hook that sees the new inode can't fail the call, so the memory is set aside now. */
static bool reserve(struct pinfold_label *label, const struct dentry *dentry)
{
	struct pinfold_object *hold = alloc_hold(label, NULL, GFP_ATOMIC);

	if (hold && pinfold_keep_question_reserve(&label->questions, dentry, hold))
		return true;
	kfree(hold);
	return false;
}

bool pinfold_hold_secure(struct pinfold_label *label, const struct pinfold_attempt *attempt)
{
	/* Once the supervisor is gone, another process may have dropped the record of this name. */
	if (!pinfold_listener_alive(&label->questions.supervisor))
		return false;

	switch (attempt->op) {
	case PINFOLD_OP_CREATE:
	case PINFOLD_OP_SYMLINK:
		return reserve(label, attempt->target);
	case PINFOLD_OP_RENAME:
		return holds(label, attempt->source);
	case PINFOLD_OP_WRITE:
	case PINFOLD_OP_SETATTR:
		return d_is_dir(attempt->target) || holds(label, attempt->target);
	default:
		return attempt->op == PINFOLD_OP_MKDIR || attempt->op == PINFOLD_OP_DELETE;
	}
}

void pinfold_hold_notice_new(struct pinfold_label *label, struct dentry *dentry,
			     struct inode *inode)
{
	struct pinfold_object *hold;

	if (!READ_ONCE(label->has_held))
		return;
	/* O_CREAT reaches its hook before the lookup, which may then find a file after all. */
	if ((d_in_lookup(dentry) && !d_inode(dentry->d_parent)->i_op->atomic_open) ||
	    pinfold_label_owning(inode, PINFOLD_OBJECT_HOLD))
		return;
	hold = pinfold_keep_question_claim(&label->questions, dentry);
	if (!hold)
		return;
	hold->key = inode;
	if (get_references(label, hold))
		pinfold_mark_attach_later(&label->objects, hold, dentry);
	else
		kfree(hold);
}

struct pinfold_label *pinfold_hold_get_label(const struct inode *inode)
{
	struct pinfold_label *label;

	rcu_read_lock();
	label = (void *)pinfold_label_owning(inode, PINFOLD_OBJECT_HOLD);
	if (label && !kref_get_unless_zero(&label->ref))
		label = NULL;
	rcu_read_unlock();
	return label;
}

int pinfold_hold_add(struct pinfold_label *label, struct inode *inode)
{
	struct pinfold_label *holder = pinfold_hold_get_label(inode);
	struct pinfold_object *hold;

	lockdep_assert_held(&label->lock);
	if (holder) {
		pinfold_label_put(holder);
		return holder == label ? 0 : -EBUSY;
	}
	hold = alloc_hold(label, inode, GFP_KERNEL);
	if (!hold || !get_references(label, hold)) {
		kfree(hold);
		return -ENOSPC;
	}
	WRITE_ONCE(label->has_held, true);
	return pinfold_mark_attach(&label->objects, hold);
}

void pinfold_hold_release(struct pinfold_label *label, const struct inode *inode)
{
	/* The lock waits for a pinfold_hold_add() whose mark isn't attached yet. */
	mutex_lock(&label->lock);
	pinfold_mark_remove(&label->objects, inode, PINFOLD_OBJECT_HOLD);
	mutex_unlock(&label->lock);
}

/* ftrace.c does the same for security_file_open(), which has a hook already. */
PINFOLD_HOOK_ALL(3, security_inode_follow_link, struct dentry *, dentry, struct inode *, inode,
		 bool, rcu)
{
	if (pinfold_hold_refuses(inode))
		return -EACCES;
	/*
	 * A walk in RCU mode holds no reference, so the link may have been removed since it was
	 * found, and its hold with it. Such a walk starts again with references. The barrier pairs
	 * with the locks that an unlink takes between dropping the count and detaching the mark.
	 */
	smp_rmb();
	return rcu && !READ_ONCE(inode->i_nlink) ? -ECHILD : 0;
}

PINFOLD_HOOK_ALL(1, security_inode_readlink, struct dentry *, dentry)
{
	return pinfold_hold_refuses(d_inode(dentry)) ? -EACCES : 0;
}

const struct pinfold_hook *const pinfold_hold_hooks[] = {
	&security_inode_follow_link_hook,
	&security_inode_readlink_hook,
	NULL,
};
