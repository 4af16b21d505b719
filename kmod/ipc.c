// SPDX-License-Identifier: GPL-2.0-only
/* Keys and System V objects have no names to match, so a label uses just those that it made. */
#include <linux/ipc.h>
#include <linux/key-type.h>

#include "caller.h"
#include "claim.h"
#include "decide.h"
#include "hook.h"

static int __maybe_unused judge_claim(const struct pinfold_policy *policy, const void *object,
				      enum pinfold_op op, u32 id, bool quiet)
{
	struct pinfold_attempt attempt = {
		.op = op,
		.cause = PINFOLD_CAUSE_OUTSIDE,
		.flags = quiet ? PINFOLD_RECORD_QUIET : 0,
		.detail = id,
	};

	if (pinfold_label_owning(object, PINFOLD_OBJECT_CLAIM) == policy->label)
		return 0;
	return pinfold_decide(policy, &attempt);
}

#ifdef CONFIG_KEYS
PINFOLD_HOOK_ALL(3, security_key_alloc, struct key *, key, const struct cred *, cred, unsigned long,
		 flags)
{
	const struct pinfold_policy *policy = pinfold_current_policy();

	/* This key precedes an upcall, which runs a helper as root with the label's input. */
	if (policy && !strcmp(key->type->name, ".request_key_auth") &&
	    !pinfold_caller_is_stacked(policy->label) &&
	    pinfold_decide_op(policy, PINFOLD_OP_KEY, PINFOLD_CAUSE_OUTSIDE, 0))
		return -EPERM;

	/* A user's keyrings are made on first use, and all of the user's processes share them. */
	if (flags & (KEY_ALLOC_UID_KEYRING | KEY_ALLOC_NOT_IN_QUOTA)) {
		pinfold_claim_drop(key);
		return 0;
	}
	return pinfold_claim_add(key);
}

PINFOLD_NOTICE(1, security_key_free, struct key *, key)
{
	pinfold_claim_drop(key);
}

PINFOLD_HOOK(3, security_key_permission, key_ref_t, reference, const struct cred *, cred,
	     enum key_need_perm, need)
{
	const struct key *key = key_ref_to_ptr(reference);

	/* Network file systems look their own keys up under the kernel's credentials. */
	if (pinfold_caller_is_stacked(policy->label))
		return 0;
	return judge_claim(policy, key, PINFOLD_OP_KEY, key->serial,
			   need == KEY_NEED_SEARCH || need == KEY_NEED_VIEW);
}
#endif

#ifdef CONFIG_SYSVIPC
/* A query about the whole system has no object. */
static int judge_sysv(const struct pinfold_policy *policy, const struct kern_ipc_perm *object)
{
	return object ? judge_claim(policy, object, PINFOLD_OP_IPC, object->id, false) : 0;
}

PINFOLD_HOOK(2, security_ipc_permission, struct kern_ipc_perm *, object, short, flags)
{
	return judge_sysv(policy, object);
}

/* Removing an object, or giving it away, takes ownership and passes no permission check. */
PINFOLD_HOOK(2, security_msg_queue_msgctl, struct kern_ipc_perm *, object, int, cmd)
{
	return judge_sysv(policy, object);
}

PINFOLD_HOOK(2, security_sem_semctl, struct kern_ipc_perm *, object, int, cmd)
{
	return judge_sysv(policy, object);
}

PINFOLD_HOOK(2, security_shm_shmctl, struct kern_ipc_perm *, object, int, cmd)
{
	return judge_sysv(policy, object);
}

PINFOLD_HOOK_ALL(1, security_msg_queue_alloc, struct kern_ipc_perm *, object)
{
	return pinfold_claim_add(object);
}

PINFOLD_HOOK_ALL(1, security_sem_alloc, struct kern_ipc_perm *, object)
{
	return pinfold_claim_add(object);
}

PINFOLD_HOOK_ALL(1, security_shm_alloc, struct kern_ipc_perm *, object)
{
	return pinfold_claim_add(object);
}

PINFOLD_NOTICE(1, security_msg_queue_free, struct kern_ipc_perm *, object)
{
	pinfold_claim_drop(object);
}

PINFOLD_NOTICE(1, security_sem_free, struct kern_ipc_perm *, object)
{
	pinfold_claim_drop(object);
}

PINFOLD_NOTICE(1, security_shm_free, struct kern_ipc_perm *, object)
{
	pinfold_claim_drop(object);
}
#endif

const struct pinfold_hook *const pinfold_ipc_hooks[] = {
#ifdef CONFIG_KEYS
	&security_key_alloc_hook,
	&security_key_free_hook,
	&security_key_permission_hook,
#endif
#ifdef CONFIG_SYSVIPC
	&security_ipc_permission_hook,
	&security_msg_queue_alloc_hook,
	&security_msg_queue_free_hook,
	&security_msg_queue_msgctl_hook,
	&security_sem_alloc_hook,
	&security_sem_free_hook,
	&security_sem_semctl_hook,
	&security_shm_alloc_hook,
	&security_shm_free_hook,
	&security_shm_shmctl_hook,
#endif
	NULL,
};
