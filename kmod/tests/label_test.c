// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "fixture.h"

/* Enough of a cgroup to bind a label to. No task is ever in it. */
static struct cgroup *fake_cgroup(struct kunit *test, const struct cgroup *parent)
{
	int level = parent ? parent->level + 1 : 0;
	struct cgroup *cgroup = kunit_kzalloc(test, struct_size(cgroup, ancestors, level + 1),
					      GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, cgroup);
	cgroup->self.flags = CSS_NO_REF | CSS_ONLINE;
	cgroup->level = level;
	for (int i = 0; i < level; i++)
		cgroup->ancestors[i] = parent->ancestors[i];
	cgroup->ancestors[level] = cgroup;
	return cgroup;
}

struct tree {
	struct cgroup *root, *slice, *scope, *inner, *sibling;
};

static int make_tree(struct kunit *test)
{
	struct tree *tree = kunit_kzalloc(test, sizeof(*tree), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, tree);
	tree->root = fake_cgroup(test, NULL);
	tree->slice = fake_cgroup(test, tree->root);
	tree->scope = fake_cgroup(test, tree->slice);
	tree->inner = fake_cgroup(test, tree->scope);
	tree->sibling = fake_cgroup(test, tree->root);
	test->priv = tree;
	return 0;
}

static struct pinfold_label *bound_label(struct kunit *test, const char *name,
					 struct cgroup *cgroup)
{
	struct pinfold_label *label = pinfold_test_label_for(test, name, cgroup);

	KUNIT_ASSERT_EQ(test, pinfold_registry_bind(label, NULL), 0);
	return label;
}

static struct pinfold_label *label_of(const struct cgroup *cgroup)
{
	guard(rcu)();
	return pinfold_cgroup_label(cgroup);
}

static void covers_a_subtree(struct kunit *test)
{
	struct tree *tree = test->priv;
	struct pinfold_label *deep = bound_label(test, "deep", tree->scope);
	struct pinfold_label *shallow = bound_label(test, "shallow", tree->sibling);

	KUNIT_EXPECT_PTR_EQ(test, label_of(tree->scope), deep);
	KUNIT_EXPECT_PTR_EQ(test, label_of(tree->inner), deep);
	KUNIT_EXPECT_PTR_EQ(test, label_of(tree->sibling), shallow);
	KUNIT_EXPECT_NULL(test, label_of(tree->slice));
	KUNIT_EXPECT_NULL(test, label_of(tree->root));

	pinfold_registry_unbind(deep);
	pinfold_registry_unbind(deep);
	KUNIT_EXPECT_NULL(test, label_of(tree->inner));
	KUNIT_EXPECT_PTR_EQ(test, label_of(tree->sibling), shallow);
}

static int try_bind(struct kunit *test, struct cgroup *cgroup)
{
	return pinfold_registry_bind(pinfold_test_label_for(test, "other", cgroup), NULL);
}

static void never_nests(struct kunit *test)
{
	struct tree *tree = test->priv;
	struct pinfold_label *first = bound_label(test, "first", tree->scope);
	struct pinfold_label *second = pinfold_test_label_for(test, "second", tree->scope);

	KUNIT_EXPECT_EQ(test, try_bind(test, tree->root), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_bind(test, tree->slice), -EBUSY);
	KUNIT_EXPECT_EQ(test, pinfold_registry_bind(second, NULL), -EBUSY);
	KUNIT_EXPECT_EQ(test, try_bind(test, tree->inner), -EBUSY);
	pinfold_registry_unbind(first);
	KUNIT_EXPECT_EQ(test, pinfold_registry_bind(second, NULL), 0);
	KUNIT_EXPECT_GT(test, second->id, first->id);
}

static void lasts_as_long_as_its_cgroup(struct kunit *test)
{
	struct tree *tree = test->priv;
	struct pinfold_label *label = bound_label(test, "label", tree->sibling);
	struct pinfold_label *found = pinfold_registry_get_from(label->id);

	KUNIT_ASSERT_PTR_EQ(test, found, label);
	pinfold_label_put(found);
	KUNIT_EXPECT_EQ(test, pinfold_registry_destroy(label), -EBUSY);
	tree->sibling->self.flags &= ~CSS_ONLINE;
	KUNIT_EXPECT_TRUE(test, pinfold_label_ended(label));
	KUNIT_EXPECT_EQ(test, pinfold_registry_destroy(label), 0);
	KUNIT_EXPECT_EQ(test, pinfold_registry_destroy(label), -ENOENT);
	KUNIT_EXPECT_NULL(test, label_of(tree->sibling));
}

static int swap_policy(struct pinfold_label *label, struct pinfold_policy *policy)
{
	guard(mutex)(&label->lock);
	return pinfold_label_swap(label, policy);
}

static void a_swap_past_the_quota_changes_nothing(struct kunit *test)
{
	struct pinfold_label *label = pinfold_test_label(test, "label");
	struct pinfold_policy *second = pinfold_test_policy(test, 4);
	long bytes = atomic_long_read(&label->quota.bytes);

	KUNIT_ASSERT_EQ(test, swap_policy(label, second), 0);
	KUNIT_EXPECT_EQ(test, second->generation, 2);
	KUNIT_EXPECT_EQ(test, atomic_long_read(&label->quota.bytes), bytes);

	pinfold_quota_overdraw(&label->quota, PINFOLD_USER_BYTES_MAX);
	KUNIT_EXPECT_EQ(test, swap_policy(label, pinfold_test_policy(test, 8)), -EDQUOT);
	KUNIT_EXPECT_EQ(test,
			PTR_ERR(pinfold_label_create("more", PINFOLD_TEST_OWNER, 0,
						     &cgrp_dfl_root.cgrp,
						     pinfold_test_policy(test, 4))),
			-EDQUOT);
	pinfold_quota_refund(&label->quota, PINFOLD_USER_BYTES_MAX);
	KUNIT_EXPECT_PTR_EQ(test, rcu_access_pointer(label->policy), second);
}

static void an_owner_has_only_so_many(struct kunit *test)
{
	struct pinfold_quota *quotas = kunit_kcalloc(test, PINFOLD_USER_LABELS_MAX, sizeof(*quotas),
						     GFP_KERNEL);
	struct pinfold_quota other;

	KUNIT_ASSERT_NOT_NULL(test, quotas);
	for (int i = 0; i < PINFOLD_USER_LABELS_MAX; i++)
		KUNIT_ASSERT_EQ(test, pinfold_quota_open(&quotas[i], PINFOLD_TEST_OWNER), 0);
	KUNIT_EXPECT_EQ(test,
			PTR_ERR(pinfold_label_create("more", PINFOLD_TEST_OWNER, 0,
						     &cgrp_dfl_root.cgrp,
						     pinfold_test_policy(test, 4))),
			-EDQUOT);
	KUNIT_ASSERT_EQ(test, pinfold_quota_open(&other, GLOBAL_ROOT_UID), 0);
	pinfold_quota_close(&other);
	for (int i = 0; i < PINFOLD_USER_LABELS_MAX; i++)
		pinfold_quota_close(&quotas[i]);
}

static struct kunit_case label_cases[] = {
	KUNIT_CASE(covers_a_subtree),
	KUNIT_CASE(never_nests),
	KUNIT_CASE(lasts_as_long_as_its_cgroup),
	KUNIT_CASE(a_swap_past_the_quota_changes_nothing),
	KUNIT_CASE(an_owner_has_only_so_many),
	{},
};

static struct kunit_suite label_suite = {
	.name = "pinfold_label",
	.init = make_tree,
	.test_cases = label_cases,
};

kunit_test_suite(label_suite);
