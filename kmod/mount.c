// SPDX-License-Identifier: GPL-2.0-only
/*
 * New file systems, in the label's own namespaces. Bind mounts change no name and
 * need no hook, and the host's mounts need a capability that no label has.
 */
#include <linux/fs_context.h>
#include <uapi/linux/mount.h>

#include "claim.h"
#include "decide.h"
#include "hook.h"
#include "label.h"

/* Not overlay or FUSE, which could show protected files under other names. */
static const char *const mountable[] = {
	"cgroup2", "devpts", "mqueue", "proc", "ramfs", "sysfs", "tmpfs",
};

static int judge_type(const struct pinfold_policy *policy, const char *type)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_MOUNT,
		.cause = PINFOLD_CAUSE_INTEGRITY,
		.text = type,
	};

	if (match_string(mountable, ARRAY_SIZE(mountable), type) >= 0)
		return 0;
	return pinfold_decide(policy, &attempt);
}

/* An overlay writes to its layers as it is set up, so both mount calls are stopped before that. */
PINFOLD_HOOK(5, security_sb_mount, const char *, source, const struct path *, path, const char *,
	     type, unsigned long, flags, void *, data)
{
	const unsigned long of_existing = MS_REMOUNT | MS_BIND | MS_MOVE | MS_SHARED | MS_PRIVATE |
					  MS_SLAVE | MS_UNBINDABLE;

	return type && !(flags & of_existing) ? judge_type(policy, type) : 0;
}

PINFOLD_HOOK(2, security_fs_context_parse_param, struct fs_context *, context,
	     struct fs_parameter *, param)
{
	if (context->purpose != FS_CONTEXT_FOR_MOUNT || context->sb_flags & SB_KERNMOUNT)
		return 0;
	return judge_type(policy, context->fs_type->name);
}

/* For a file system that is made with no parameters at all. */
PINFOLD_HOOK(1, security_sb_kern_mount, pinfold_const_since_6_7 struct super_block *, sb)
{
	return judge_type(policy, sb->s_type->name);
}

PINFOLD_HOOK_ALL(1, security_sb_alloc, struct super_block *, sb)
{
	return pinfold_claim_add(sb);
}

PINFOLD_NOTICE(1, security_sb_free, struct super_block *, sb)
{
	pinfold_claim_drop(sb);
}

const struct pinfold_hook *const pinfold_mount_hooks[] = {
	&security_sb_mount_hook,      &security_fs_context_parse_param_hook,
	&security_sb_kern_mount_hook, &security_sb_alloc_hook,
	&security_sb_free_hook,	      NULL,
};
