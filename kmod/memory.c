// SPDX-License-Identifier: GPL-2.0-only
#include <linux/memcontrol.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "memory.h"

static void *alloc_charged(struct cgroup *cgroup, size_t size, gfp_t gfp, bool large)
{
	/* Looked up each time, since the controller can be switched on and off. */
	struct mem_cgroup *memcg = pinfold_cgroup_get_memcg(cgroup);
	struct mem_cgroup *old = set_active_memcg(memcg);
	void *memory;

	/* try_charge_memcg() lets __GFP_HIGH past the limit. */
	gfp |= __GFP_ACCOUNT | __GFP_HIGH | __GFP_NOWARN;
	/*
	 * The loader may reclaim from the label, but must not run the OOM killer on it. Either flag
	 * sees to that, but vmalloc warns of __GFP_RETRY_MAYFAIL in Linux 6.19.
	 */
	if (gfpflags_allow_blocking(gfp))
		gfp |= large ? __GFP_NORETRY : __GFP_RETRY_MAYFAIL;
	/* kvmalloc() would round up to a power of two, which no quota counts. */
	memory = large ? __vmalloc(size, gfp) : kmalloc(size, gfp);
	set_active_memcg(old);
	mem_cgroup_put(memcg);
	return memory;
}

void *pinfold_memory_alloc(struct cgroup *cgroup, size_t size, gfp_t gfp)
{
	return alloc_charged(cgroup, size, gfp, false);
}

void *pinfold_memory_alloc_large(struct cgroup *cgroup, size_t size)
{
	return alloc_charged(cgroup, size, GFP_KERNEL | __GFP_ZERO, true);
}
