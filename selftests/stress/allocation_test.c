// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fails the first allocation of a call, then the second, and so on until the call makes no more.
 * The leak check that ends a run on this kernel finds what an error path drops.
 *
 * kernels: debug
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "kernel/harness.h"

#define FAIL_NTH "/proc/thread-self/fail-nth"

/* Gives the call's result. *@struck says whether its @nth allocation came, and so failed. */
#define with_failure(control, nth, struck, call)            \
	({                                                  \
		char left_[16];                             \
		int result_;                                \
								    \
		must(dprintf(control, "%u", nth));          \
		result_ = (call);                           \
		must(pread(control, left_, sizeof(left_), 0)); \
		must(write(control, "0", 1));               \
		*(struck) = left_[0] == '0';                \
		result_;                                    \
	})

FIXTURE(starved)
{
	struct pen pen;
	int control;
};

FIXTURE_SETUP(starved)
{
	must(pinfold_file_put("/sys/kernel/debug/failslab/ignore-gfp-wait", "N"));
	must(pinfold_file_put("/sys/kernel/debug/failslab/verbose", "0"));
	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&self->pen, ENFORCING(), 0);
	self->control = must(open(FAIL_NTH, O_RDWR));
}

FIXTURE_TEARDOWN(starved)
{
	pinfold_pen_close(&self->pen);
}

TEST_F(starved, a_label_is_made_whole_or_not_at_all)
{
	const struct pinfold_object root = { PINFOLD_OBJECT_ANCHOR, must(open("/", O_PATH)), "/",
					     0 };
	struct pinfold_contents contents = { .objects = &root, .object_count = 1 };
	unsigned int refusals = 0;
	bool struck = true;

	contents.table = pinfold_spec_compile(ENFORCING(), &contents.table_size);
	for (unsigned int nth = 1; struck; nth++) {
		struct pen pen;
		int error;

		pinfold_pen_prepare(&pen);
		error = with_failure(self->control, nth, &struck,
				     command(create, pen.kernel, pen.name, USER, pen.cgroup_fd, 0,
					     &contents, &pen.id));
		refusals += !!error;
		ASSERT_EQ(error ? 0 : EACCES, error_in(&pen, USER, open("work/file", O_RDONLY)));
		pinfold_pen_close(&pen);
	}
	EXPECT_GT(refusals, 3);
}

TEST_F(starved, a_change_lifts_no_rule)
{
	const struct pinfold_object alias = { PINFOLD_OBJECT_ANCHOR, must(open("work", O_PATH)),
					      WORLD "/work", 0 };
	struct pinfold_contents contents = { .objects = &alias, .object_count = 1 };
	unsigned int refusals = 0;
	bool struck = true;

	contents.table = pinfold_spec_compile(ENFORCING(), &contents.table_size);
	for (unsigned int nth = 1; struck; nth++) {
		struct pen pen;
		uint32_t before;
		int error;

		/* A label that has the alias already allocates less, and @nth would skip ahead. */
		pinfold_pen_open(&pen, ENFORCING(), 0);
		before = pinfold_pen_get(&pen).generation;
		error = with_failure(self->control, nth, &struck,
				     command(update, pen.kernel, pen.id, &contents));
		refusals += !!error;
		ASSERT_EQ(before + !error, pinfold_pen_get(&pen).generation);
		ASSERT_EQ(0, error_in(&pen, USER, open("work/file", O_WRONLY)));
		ASSERT_EQ(EACCES, error_in(&pen, USER, open("work/kept", O_WRONLY)));
		pinfold_pen_close(&pen);
	}
	EXPECT_GT(refusals, 2);
}

/* Returns how often the call succeeded. */
static int count_successes(int (*call)(void))
{
	int control = must(open(FAIL_NTH, O_RDWR)), successes = 0;
	bool struck = true;

	for (unsigned int nth = 1; struck; nth++)
		successes += with_failure(control, nth, &struck, call()) >= 0;
	return successes;
}

static int write_protected(void)
{
	return open("work/kept", O_WRONLY);
}

static int replace_protected(void)
{
	return rename("work/file", "work/kept");
}

static int write_ordinary(void)
{
	return open("work/file", O_WRONLY);
}

TEST_F(starved, a_denial_stands_and_is_counted)
{
	int (*const calls[])(void) = { write_protected, replace_protected, write_ordinary };

	ASSERT_EQ(0, error_in(NULL, USER, write_protected()));
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		pid_t child = pinfold_child_fork(&self->pen, USER);

		if (!child)
			_exit(!!count_successes(calls[i]));
		ASSERT_EQ(calls[i] == write_ordinary, pinfold_child_wait(child));
	}
	pinfold_pen_read(&self->pen);
	/* Events that got no record still took their numbers. */
	EXPECT_GT(self->pen.count, 0);
	EXPECT_GT(self->pen.seq, self->pen.count);
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	return test_harness_run(argc, argv);
}
