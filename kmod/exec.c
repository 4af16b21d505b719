// SPDX-License-Identifier: GPL-2.0-only
/* Running programs, and mapping files as code. The open hook has checked reading already. */
#include <linux/binfmts.h>
#include <linux/file.h>
#include <linux/mman.h>
#include <linux/personality.h>

#include "access.h"
#include "decide.h"
#include "hook.h"
#include "label.h"

static int judge_code(const struct pinfold_policy *policy, const struct file *file,
		      enum pinfold_op op, u32 want)
{
	struct pinfold_attempt attempt = { .op = op };
	struct pinfold_name name;

	if (!file || !pinfold_policy_has(policy, PINFOLD_TABLE_EXEC_LIST))
		return 0;
	attempt.target = file->f_path.dentry;
	pinfold_access_file(policy, &attempt, attempt.target, want, &name);
	return pinfold_decide(policy, &attempt);
}

/* Called for a script, and again for its interpreter. */
PINFOLD_HOOK(1, security_bprm_check, struct linux_binprm *, bprm)
{
	/* The program still runs, but gains nothing by set-uid bits or file capabilities. */
	bprm->unsafe |= LSM_UNSAFE_NO_NEW_PRIVS;
	return judge_code(policy, bprm->file, PINFOLD_OP_EXEC, PINFOLD_RIGHT_EXEC);
}

static bool is_ip_socket(unsigned int fd)
{
	struct file *file = fget(fd);
	struct socket *socket;
	bool ip;

	if (!file)
		return false;
	socket = sock_from_file(file);
	ip = socket && (socket->sk->sk_family == AF_INET || socket->sk->sk_family == AF_INET6);
	fput(file);
	return ip;
}

PINFOLD_NOTICE(1, security_bprm_committed_creds, pinfold_const_since_6_7 struct linux_binprm *,
	       bprm)
{
	const struct pinfold_policy *policy = pinfold_current_policy();
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_EXEC,
		.target = bprm->file->f_path.dentry,
		.bprm = bprm,
	};

	if (!policy)
		return;
	if (is_ip_socket(0) || is_ip_socket(1))
		attempt.flags |= PINFOLD_RECORD_SOCKET_STDIO;
	pinfold_decide(policy, &attempt);
}

static bool makes_code(unsigned long prot)
{
	return prot & PROT_EXEC || (prot & PROT_READ && current->personality & READ_IMPLIES_EXEC);
}

PINFOLD_HOOK(3, security_mmap_file, struct file *, file, unsigned long, prot, unsigned long, flags)
{
	return makes_code(prot) ? judge_code(policy, file, PINFOLD_OP_MAP, PINFOLD_RIGHT_MAP) : 0;
}

PINFOLD_HOOK(3, security_file_mprotect, struct vm_area_struct *, vma, unsigned long, requested,
	     unsigned long, prot)
{
	if (!(prot & PROT_EXEC) || vma->vm_flags & VM_EXEC)
		return 0;
	return judge_code(policy, vma->vm_file, PINFOLD_OP_MAP, PINFOLD_RIGHT_MAP);
}

const struct pinfold_hook *const pinfold_exec_hooks[] = {
	&security_bprm_check_hook,
	&security_bprm_committed_creds_hook,
	&security_mmap_file_hook,
	&security_file_mprotect_hook,
	NULL,
};
