/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_TESTS_FIXTURE_H
#define PINFOLD_TESTS_FIXTURE_H

#include <kunit/test.h>

#include "../registry.h"

/* No account on a real machine has this id. */
#define PINFOLD_TEST_OWNER KUIDT_INIT(0xfffffff0)

/* A policy that grants nothing. */
struct pinfold_policy *pinfold_test_policy(struct kunit *test, u32 states);

/* A label that isn't bound. It is destroyed and freed as the test ends. */
struct pinfold_label *pinfold_test_label_for(struct kunit *test, const char *name,
					     struct cgroup *cgroup);

/* Likewise, for a test that never binds it. */
static inline struct pinfold_label *pinfold_test_label(struct kunit *test, const char *name)
{
	return pinfold_test_label_for(test, name, &cgrp_dfl_root.cgrp);
}

#endif
