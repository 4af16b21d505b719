// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells override_creds() by a stacked file system, which is trusted, from that by io_uring.
 *
 * io_uring runs an operation under a personality, or under the submitter's earlier
 * credentials. It may do so as task work at the end of any system call, and nothing shows
 * that task work is running. So two hooks note when a ring may have got credentials with
 * CAP_SYS_ADMIN. From then on, no override is trusted in a task that uses io_uring.
 */
#include "caller.h"
#include "hook.h"

static bool is_admin(const struct cred *cred)
{
	return cap_raised(cred->cap_effective, CAP_SYS_ADMIN);
}

bool pinfold_caller_has_lent_credentials(const struct pinfold_label *label)
{
	if (!is_admin(current_cred()) || current->flags & PF_DUMPCORE)
		return false;
	/* No task in the label ever had this capability, so the kernel must have lent it. */
	if (label->flags & PINFOLD_LABEL_UNPRIVILEGED && current_user_ns() == &init_user_ns)
		return true;
	return !pinfold_caller_is_io_uring() &&
	       !(pinfold_caller_has_ring() && READ_ONCE(label->ring_has_admin));
}

#ifdef CONFIG_IO_URING
/* An operation's task work runs in the task that submitted it, which is the current one. */
static int note_ring_credentials(struct pinfold_label *label, const struct cred *cred)
{
	if (is_admin(cred))
		WRITE_ONCE(label->ring_has_admin, true);
	return 0;
}

PINFOLD_HOOK(1, security_uring_override_creds, const struct cred *, personality)
{
	return note_ring_credentials(policy->label, personality);
}

/* io_uring operations in flight may keep the old credentials. */
PINFOLD_HOOK(1, commit_creds, struct cred *, cred)
{
	return pinfold_caller_has_ring() ?
		       note_ring_credentials(policy->label, current_real_cred()) :
		       0;
}
#endif

const struct pinfold_hook *const pinfold_caller_hooks[] = {
#ifdef CONFIG_IO_URING
	&security_uring_override_creds_hook,
	&commit_creds_hook,
#endif
	NULL,
};
