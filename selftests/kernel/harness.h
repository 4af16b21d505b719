/* SPDX-License-Identifier: GPL-2.0-only */
/* Joins tables of trials to the kernel's harness, which only a program's own file may include. */
#ifndef PINFOLD_SELFTESTS_HARNESS_H
#define PINFOLD_SELFTESTS_HARNESS_H

#include "trial.h"

/* Last, since it defines some of the same macros without asking. */
#include <kselftest_harness.h>

/* Enough for the debug kernel, emulated on a busy machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 180

struct registration {
	struct __test_metadata test;
	const struct suite *suite;
	const struct trial *trial;
};

static inline void run_registered(struct __test_metadata *test,
				  struct __fixture_variant_metadata *variant)
{
	const struct registration *entry = (struct registration *)test;

	(entry->suite->run ?: pinfold_trial_run)(entry->suite, entry->trial);
}

/* Each trial that applies to this kernel becomes a test, named SUITE.TRIAL. */
static inline void register_suite(const struct suite *suite)
{
	struct __fixture_metadata *fixture = calloc(1, sizeof(*fixture));

	check(fixture);
	fixture->name = suite->name;
	__register_fixture(fixture);
	for (size_t i = 0; i < suite->count; i++) {
		const struct trial *trial = &suite->trials[i];
		struct registration *entry;

		if (trial->applies && !trial->applies())
			continue;
		entry = malloc(sizeof(*entry));
		check(entry);
		*entry = (struct registration){ .test = { .name = trial->name,
							  .fn = run_registered,
							  .fixture = fixture,
							  .termsig = -1,
							  .timeout = TEST_TIMEOUT_DEFAULT },
						.suite = suite,
						.trial = trial };
		__register_test(&entry->test);
	}
}

static inline int run_suites(const struct suite *suites, size_t count, int argc, char **argv)
{
	for (size_t i = 0; i < count; i++)
		register_suite(&suites[i]);
	return test_harness_run(argc, argv);
}

#endif
