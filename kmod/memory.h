/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Memory that is charged to a label's cgroup, whoever allocates it.
 *
 * The charge succeeds even at the cgroup's limit, and the label's tasks then have to
 * reclaim. Otherwise a label could fill its memory to lose its records, or
 * to keep a policy that is being replaced. The caller bounds it, with quota.h.
 */
#ifndef PINFOLD_MEMORY_H
#define PINFOLD_MEMORY_H

#include <linux/types.h>

struct cgroup;

/* As kmalloc(), in any context that @gfp suits. It never warns. */
void *pinfold_memory_alloc(struct cgroup *cgroup, size_t size, gfp_t gfp);

/* As vzalloc(). Sleeps. */
void *pinfold_memory_alloc_large(struct cgroup *cgroup, size_t size);

#endif
