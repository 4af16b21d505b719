// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "../work.h"
#include "fixture.h"

struct pinfold_policy *pinfold_test_policy(struct kunit *test, u32 states)
{
	size_t size = sizeof(struct pinfold_table) + states * 2 * sizeof(u16);
	struct pinfold_policy *policy = kvzalloc(sizeof(*policy) + size, GFP_KERNEL);
	struct pinfold_table *table;

	KUNIT_ASSERT_NOT_NULL(test, policy);
	table = (void *)(policy + 1);
	table->magic = PINFOLD_TABLE_MAGIC;
	table->version = PINFOLD_TABLE_VERSION;
	table->states = states;
	table->classes = 1;
	policy->size = size;
	KUNIT_ASSERT_NULL(test, pinfold_dfa_verify(&policy->dfa, table, size));
	return policy;
}

/* Waits for the label to be freed, since it may point to memory of the test's. */
static void release(void *data)
{
	struct pinfold_label *label = data;

	if (label->id) {
		pinfold_registry_unbind(label);
		pinfold_registry_destroy(label);
	}
	pinfold_label_put(label);
	rcu_barrier();
	flush_workqueue(pinfold_workqueue);
}

struct pinfold_label *pinfold_test_label_for(struct kunit *test, const char *name,
					     struct cgroup *cgroup)
{
	struct pinfold_label *label = pinfold_label_create(name, PINFOLD_TEST_OWNER, 0, cgroup,
							   pinfold_test_policy(test, 4));

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, label);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release, label), 0);
	return label;
}
