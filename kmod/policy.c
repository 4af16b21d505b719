// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/netlink.h>
#include <linux/slab.h>

#include "memory.h"
#include "policy.h"

struct pinfold_policy *pinfold_policy_read(struct file *file, struct cgroup *cgroup,
					   struct netlink_ext_ack *extack)
{
	struct inode *inode = file_inode(file);
	loff_t size = i_size_read(inode), offset = 0;
	struct pinfold_policy *policy;
	const char *fault;

	/* The descriptor may come from a user, and any other file could block the loader. */
	if (!S_ISREG(inode->i_mode) || inode->i_sb->s_magic != TMPFS_MAGIC ||
	    !(file->f_mode & FMODE_READ)) {
		NL_SET_ERR_MSG(extack, "the table is not in a readable memfd");
		return ERR_PTR(-EBADF);
	}
	if (size > PINFOLD_TABLE_MAX) {
		NL_SET_ERR_MSG(extack, "the table is too large");
		return ERR_PTR(-E2BIG);
	}

	policy = pinfold_memory_alloc_large(cgroup, sizeof(*policy) + size);
	if (!policy)
		return ERR_PTR(-ENOMEM);
	policy->size = size;
	if (kernel_read(file, policy + 1, size, &offset) != size)
		fault = "the table can't be read whole";
	else
		fault = pinfold_dfa_verify(&policy->dfa, policy + 1, size);
	if (fault) {
		if (extack)
			extack->_msg = fault;
		kvfree(policy);
		return ERR_PTR(-EINVAL);
	}
	policy->dead = pinfold_policy_state(policy, "no path");
	return policy;
}
