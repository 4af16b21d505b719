// SPDX-License-Identifier: GPL-2.0-only
/* Root in a label keeps only the capabilities whose every use another hook judges. */
#include <linux/capability.h>

#include "caller.h"
#include "decide.h"
#include "hook.h"

static enum pinfold_cause cause_against(int capability)
{
	switch (capability) {
	case CAP_AUDIT_WRITE:
	case CAP_CHOWN:
	case CAP_DAC_OVERRIDE:
	case CAP_DAC_READ_SEARCH:
	case CAP_FOWNER:
	case CAP_FSETID:
	case CAP_IPC_OWNER:
	case CAP_KILL:
	case CAP_NET_BIND_SERVICE:
	case CAP_SETFCAP:
	case CAP_SETGID:
	case CAP_SETPCAP:
	case CAP_SETUID:
	case CAP_SYS_CHROOT:
	case CAP_SYS_PTRACE:
		return PINFOLD_CAUSE_NONE;
	case CAP_AUDIT_READ:
	case CAP_BLOCK_SUSPEND:
	case CAP_IPC_LOCK:
	case CAP_LEASE:
	case CAP_NET_BROADCAST:
	case CAP_NET_RAW:
	case CAP_SYSLOG:
	case CAP_SYS_NICE:
	case CAP_SYS_RESOURCE:
	case CAP_SYS_TIME:
	case CAP_WAKE_ALARM:
		return PINFOLD_CAUSE_OUTSIDE;
	}
	return PINFOLD_CAUSE_INTEGRITY;
}

/* What an overlay needs for its attributes and whiteouts. */
static bool is_for_layers(const struct pinfold_label *label, int capability)
{
	return (capability == CAP_SYS_ADMIN || capability == CAP_MKNOD) &&
	       pinfold_caller_is_stacked(label);
}

PINFOLD_HOOK(4, security_capable, const struct cred *, cred, struct user_namespace *, ns, int,
	     capability, unsigned int, options)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_CAPABILITY,
		.cause = cause_against(capability),
		.detail = capability,
	};

	/* Capabilities in another user namespace give no power outside that namespace. */
	if (!attempt.cause || ns != &init_user_ns || cred->user_ns != &init_user_ns ||
	    !cap_raised(cred->cap_effective, capability) ||
	    is_for_layers(policy->label, capability))
		return 0;
	if (options & CAP_OPT_NOAUDIT)
		return pinfold_policy_denies(policy, attempt.cause) ? -EPERM : 0;

	/* The kernel often checks these only to choose a code path, and the call goes on. */
	if (capability == CAP_SYS_ADMIN || capability == CAP_SYS_RESOURCE)
		attempt.flags = PINFOLD_RECORD_QUIET;
	return pinfold_decide(policy, &attempt);
}

/* Where unprivileged BPF is enabled, bpf() needs no capability. */
PINFOLD_BPF_HOOK(security_bpf)
{
	return pinfold_decide_op(policy, PINFOLD_OP_BPF, PINFOLD_CAUSE_INTEGRITY, cmd);
}

const struct pinfold_hook *const pinfold_capability_hooks[] = {
	&security_capable_hook,
	&security_bpf_hook,
	NULL,
};
