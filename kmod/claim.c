// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "claim.h"
#include "label.h"

static void release(struct pinfold_object *object)
{
	kfree_rcu(object, rcu);
}

void pinfold_claim_drop(const void *key)
{
	pinfold_object_remove(key, PINFOLD_OBJECT_CLAIM);
}

int pinfold_claim_add(const void *key)
{
	struct pinfold_label *label = pinfold_current_label();

	/* When an LSM fails an allocation, no free hook runs, so a stale claim may remain. */
	pinfold_claim_drop(key);
	if (!label)
		return 0;
	return pinfold_object_add(&label->objects, (void *)key, PINFOLD_OBJECT_CLAIM, release);
}
