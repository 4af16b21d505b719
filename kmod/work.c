// SPDX-License-Identifier: GPL-2.0-only
#include <linux/rcupdate.h>

#include "work.h"

struct workqueue_struct *pinfold_workqueue;

int __init pinfold_work_init(void)
{
	pinfold_workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	return pinfold_workqueue ? 0 : -ENOMEM;
}

void pinfold_work_exit(void)
{
	rcu_barrier();
	destroy_workqueue(pinfold_workqueue);
}
