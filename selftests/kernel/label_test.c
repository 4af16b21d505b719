// SPDX-License-Identifier: GPL-2.0-only
/* The life of a label: what it covers, how its policy changes, and how it ends. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "harness.h"

static const struct grant more[] = {
	{ WORLD "/closed/*", READ_WRITE },
	{ WORLD "/work/file", PINFOLD_RIGHT_DENY },
	{},
};

FIXTURE(label)
{
	struct pen pen;
};

FIXTURE_SETUP(label)
{
	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&self->pen, ENFORCING(), 0);
}

FIXTURE_TEARDOWN(label)
{
	pinfold_pen_close(&self->pen);
}

static int error_reading(const struct pen *pen, const char *path)
{
	return error_in(pen, USER, pinfold_file_peek(path));
}

TEST_F(label, describes_itself)
{
	struct pinfold_label_info info = pinfold_pen_get(&self->pen);
	struct stat cgroup;

	must(fstat(self->pen.cgroup_fd, &cgroup));
	EXPECT_EQ(self->pen.id, info.id);
	EXPECT_STREQ(self->pen.name, info.name);
	EXPECT_EQ(USER, info.owner);
	EXPECT_EQ(cgroup.st_ino, info.cgroup_id);
	EXPECT_EQ(PINFOLD_MODE_ENFORCE, info.mode);
	EXPECT_EQ(1, info.generation);
	EXPECT_EQ(0, info.state);
	EXPECT_LT(0, info.bytes);
}

TEST_F(label, two_at_once)
{
	struct pen second;

	pinfold_pen_open(&second, ENFORCING(.more_grants = more), 0);
	EXPECT_EQ(0, error_reading(&self->pen, "work/file"));
	EXPECT_EQ(EACCES, error_reading(&self->pen, "closed/file"));
	EXPECT_EQ(EACCES, error_reading(&second, "work/file"));
	EXPECT_EQ(0, error_reading(&second, "closed/file"));
	EXPECT_EQ(0, error_reading(NULL, "work/file"));
	pinfold_pen_read(&self->pen);
	pinfold_pen_read(&second);
	ASSERT_EQ(1, self->pen.count);
	ASSERT_EQ(1, second.count);
	EXPECT_STREQ(WORLD "/closed/file", self->pen.events->target);
	EXPECT_STREQ(WORLD "/work/file", second.events->target);
	pinfold_pen_close(&second);
}

TEST_F(label, covers_cgroups_beneath)
{
	struct pen deep = {};

	must(mkdirat(self->pen.cgroup_fd, "a", 0755));
	must(mkdirat(self->pen.cgroup_fd, "a/b", 0755));
	deep.cgroup_fd = must(openat(self->pen.cgroup_fd, "a/b", O_DIRECTORY));
	EXPECT_EQ(EACCES, error_reading(&deep, "closed/file"));
	EXPECT_EQ(0, error_reading(&deep, "work/file"));
}

static int join_and_read(const struct pen *pen)
{
	must(pinfold_file_peek("closed/file"));
	must(write(must(openat(pen->cgroup_fd, "cgroup.procs", O_WRONLY)), "0", 1));
	return pinfold_file_peek("closed/file");
}

TEST_F(label, covers_a_process_that_is_moved_in)
{
	EXPECT_EQ(EACCES, error_in(NULL, 0, join_and_read(&self->pen)));
}

static int read_until_allowed(int ready)
{
	check(pinfold_file_peek("closed/file") < 0);
	must(write(ready, "", 1));
	wait_until(pinfold_file_peek("closed/file") > 0);
	return pinfold_file_peek("work/file");
}

TEST_F(label, swap_reaches_a_running_process)
{
	int ready[2];
	pid_t child;

	must(pipe(ready));
	child = start_in(&self->pen, USER, read_until_allowed(ready[1]));
	must(read(ready[0], &(char){ 0 }, 1));
	pinfold_pen_swap(&self->pen, ENFORCING(.more_grants = more));
	EXPECT_EQ(EACCES, pinfold_child_wait(child));
	EXPECT_EQ(2, pinfold_pen_get(&self->pen).generation);
	pinfold_pen_read(&self->pen);
	EXPECT_EQ(1, self->pen.events[0].head.generation);
	EXPECT_EQ(2, self->pen.events[self->pen.count - 1].head.generation);
}

static int read_for_ever(void)
{
	while (pinfold_file_peek("work/secret") < 0)
		must(pinfold_file_peek("docs/file"));
	return 0;
}

TEST_F(label, swap_leaves_no_gap)
{
	pid_t child = start_in(&self->pen, USER, read_for_ever());

	wait_until(pinfold_pen_get(&self->pen).seq);
	for (int round = 0; round < 20; round++)
		pinfold_pen_swap(&self->pen, ENFORCING(.more_grants = round % 2 ? NULL : more));
	must(kill(child, SIGKILL));
	EXPECT_EQ(-SIGKILL, pinfold_child_wait(child));
}

TEST_F(label, bad_table_leaves_the_old_one)
{
	struct pinfold_contents contents = {};
	struct pinfold_table *table = pinfold_spec_compile(IN_MODE(MONITOR), &contents.table_size);
	struct pinfold_error error;

	table->start = table->states;
	contents.table = table;
	ASSERT_EQ(-1, pinfold_kernel_update(self->pen.kernel, self->pen.id, &contents, &error));
	EXPECT_EQ(EINVAL, error.code);
	EXPECT_NE(NULL, strstr(error.text, "the start state is out of range"));
	EXPECT_EQ(1, pinfold_pen_get(&self->pen).generation);
	EXPECT_EQ(EACCES, error_reading(&self->pen, "closed/file"));
}

TEST_F(label, taint_outlasts_a_swap)
{
	const struct event *event;

	EXPECT_EQ(0, error_reading(&self->pen, "work/file"));
	EXPECT_EQ(0, pinfold_pen_get(&self->pen).state);
	EXPECT_EQ(0, error_reading(&self->pen, "work/watched"));
	pinfold_pen_swap(&self->pen, ENFORCING());
	EXPECT_EQ(PINFOLD_STATE_TAINTED, pinfold_pen_get(&self->pen).state);
	pinfold_pen_read(&self->pen);
	event = pinfold_pen_find(&self->pen, PINFOLD_OP_READ, PINFOLD_VERDICT_ALLOW, 0);
	ASSERT_NE(NULL, event);
	EXPECT_EQ(PINFOLD_RECORD_WATCHED, event->head.flags);
}

TEST_F(label, moving_a_watched_file_taints)
{
	EXPECT_EQ(0, error_in(&self->pen, USER, rename("work/watched", "work/new")));
	EXPECT_EQ(PINFOLD_STATE_TAINTED, pinfold_pen_get(&self->pen).state);
}

TEST_F(label, unbinding_lifts_it)
{
	struct pen *pen = &self->pen;

	EXPECT_EQ(EBUSY, command(destroy, pen->kernel, pen->id));
	EXPECT_EQ(EACCES, error_reading(pen, "closed/file"));
	ASSERT_EQ(0, command(unbind, pen->kernel, pen->id));
	EXPECT_EQ(0, error_reading(pen, "closed/file"));
	EXPECT_EQ(PINFOLD_STATE_ENDED, pinfold_pen_get(pen).state);
	ASSERT_EQ(0, command(destroy, pen->kernel, pen->id));
	EXPECT_EQ(ENOENT, command(destroy, pen->kernel, pen->id));
	pen->id = 0;
}

TEST_F(label, ends_with_its_cgroup)
{
	struct pen successor = {};

	must(rmdir(self->pen.cgroup));
	EXPECT_EQ(PINFOLD_STATE_ENDED, pinfold_pen_get(&self->pen).state);
	must(mkdir(self->pen.cgroup, 0755));
	successor.cgroup_fd = must(open(self->pen.cgroup, O_DIRECTORY));
	EXPECT_EQ(0, error_reading(&successor, "closed/file"));
}

static bool is_module_unused(void)
{
	return pinfold_file_holds("/sys/module/pinfold/refcnt", "0\n");
}

TEST_F(label, keeps_the_module_loaded)
{
	ASSERT_FALSE(is_module_unused());
	EXPECT_EQ(EWOULDBLOCK, error_of(syscall(SYS_delete_module, "pinfold", O_NONBLOCK)));
	EXPECT_EQ(EACCES, error_reading(&self->pen, "closed/file"));
}

TEST_F(label, keeps_its_hooks_attached)
{
	int error = error_of(pinfold_file_put("/proc/sys/kernel/ftrace_enabled", "0"));

	/* The newest kernels no longer let anyone switch it off. */
	EXPECT_TRUE(error == EBUSY || error == EOPNOTSUPP);
	EXPECT_EQ(EACCES, error_reading(&self->pen, "closed/file"));
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	return test_harness_run(argc, argv);
}
