// SPDX-License-Identifier: GPL-2.0-only
/* New files that a label makes with no question, and their notices. */
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/timex.h>

#include "act.h"
#include "keeping.h"

#define SPARE_SECONDS 300

static void step_clock(long seconds)
{
	must(adjtimex(&(struct timex){ .modes = ADJ_SETOFFSET, .time.tv_sec = seconds }));
}

static void allow_burst(FIXTURE_DATA(keeping) * self)
{
	const struct pinfold_answer reply = { PINFOLD_VERDICT_ALLOW, .burst = true };

	check(!command(reply, self->pen.kernel, self->pen.id, self->question.record.seq, &reply));
}

/* A second is too short for a busy machine, so the question is given a time that is yet to come. */
static void begin_burst(FIXTURE_DATA(keeping) * self)
{
	char path[32];
	static int count;
	pid_t child;

	sprintf(path, "work/first%d", count++);
	step_clock(SPARE_SECONDS);
	child = start_asking(self, mkdir(path, 0755));
	step_clock(-SPARE_SECONDS);
	allow_burst(self);
	check(!end_unasked(self, child));
}

static bool is_notice(const FIXTURE_DATA(keeping) * self)
{
	return self->question.record.detail & PINFOLD_CHANGE_MADE;
}

static void take_notice(FIXTURE_DATA(keeping) * self, enum pinfold_op op, const char *path)
{
	wait_until(fetch(self));
	check(is_notice(self) && self->question.record.op == op);
	check(!strcmp(self->question.target + sizeof(WORLD), path));
	check(self->question.record.inode == inode_of(path));
}

/* Checks that @call asks, with no notice before it, and that a refusal stops it. */
#define refuse(self, call)                                                   \
	do {                                                                 \
		pid_t refused_ = start_asking(self, call);                   \
									     \
		check(!is_notice(self));                                     \
		check(end_after(self, refused_, PINFOLD_VERDICT_DENY) == EACCES); \
	} while (0)

/* Nothing is fetched or answered meanwhile, so a question would make it hang. */
#define do_alone(self, call) check(!error_in(&(self)->pen, USER, call))

static int unpack(void)
{
	int fd;

	must(mkdir("work/new", 0755));
	fd = must(open("work/new/file", O_WRONLY | O_CREAT | O_EXCL, 0600));
	must(write(fd, CONTENT, strlen(CONTENT)));
	must(futimens(fd, (struct timespec[2]){}));
	must(fchmod(fd, 0644));
	return symlink("file", "work/new/link");
}

static void try_unpacking(FIXTURE_DATA(keeping) * self)
{
	size_t changes = 0;

	begin_burst(self);
	pinfold_pen_read(&self->pen);
	do_alone(self, unpack());
	check(pinfold_file_holds("work/new/file", CONTENT));
	take_notice(self, PINFOLD_OP_MKDIR, "work/new");
	take_notice(self, PINFOLD_OP_CREATE, "work/new/file");
	take_notice(self, PINFOLD_OP_SYMLINK, "work/new/link");
	check(is_unfinished(self, PINFOLD_UNFINISHED_BURST));

	/* The three names and the mode are on record, and the times are not. */
	pinfold_pen_read(&self->pen);
	for (size_t i = 0; i < self->pen.count; i++)
		changes += self->pen.events[i].head.op == PINFOLD_OP_SETATTR;
	check(self->pen.count == 4 && changes == 1);
	refuse(self, chmod("work/new/file", 0600));
}

TEST_F(keeping, burst_makes_files_unasked_on_tmpfs)
{
	try_unpacking(self);
}

TEST_F(keeping, burst_makes_files_unasked_on_ext4)
{
	move_to_disk(self);
	try_unpacking(self);
}

TEST_F(keeping, burst_covers_nothing_else)
{
	begin_burst(self);
	refuse(self, creat("work/dir/new", 0644));
	refuse(self, mkfifo("work/new", 0644));
	refuse(self, mkdir("work/lead", 0755));
	refuse(self, creat("work/plain", 0644));
	refuse(self, creat("work/file", 0644));
	refuse(self, chmod("work/file", 0600));
	EXPECT_EQ(0, inode_of("work/new") | inode_of("work/dir/new"));
	EXPECT_EQ(0, inode_of("work/lead") | inode_of("work/plain"));
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
	do_alone(self, creat("work/new", 0644));
	take_notice(self, PINFOLD_OP_CREATE, "work/new");
}

/* Undo would remove a file that had a notice. */
TEST_F(keeping, file_that_exists_gets_no_notice)
{
	move_to_disk(self);
	begin_burst(self);
	forget_names();
	EXPECT_EQ(EEXIST, error_in(&self->pen, USER, open("work/file", O_CREAT | O_EXCL, 0644)));
	forget_names();
	refuse(self, creat("work/file", 0644));
	EXPECT_EQ(PINFOLD_OP_WRITE, self->question.record.op);
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
	do_alone(self, creat("work/new", 0644));
	take_notice(self, PINFOLD_OP_CREATE, "work/new");
}

TEST_F(keeping, question_that_could_mislead_ends_a_burst_after_its_notices)
{
	const struct trial others[] = {
		{ "delete", pinfold_act_delete, .path = "work/file" },
		{ "rename", pinfold_act_rename, "work/moved", .source = "work/file" },
		{ "link", pinfold_act_link, "work/again", .source = "work/file" },
		{ "write_to_new", pinfold_act_write, .path = "work/new" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		pid_t child;

		begin_burst(self);
		do_alone(self, creat("work/new", 0644));
		pinfold_kernel_wakes(self->pen.kernel, NULL, NULL);
		child = start_in(&self->pen, USER, others[i].act(&others[i]));
		must(poll(&self->wake, 1, -1));
		take_notice(self, PINFOLD_OP_CREATE, "work/new");
		ASSERT_TRUE(asks(self, child));
		EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
		EXPECT_FALSE(is_unfinished(self, PINFOLD_UNFINISHED_BURST));
		must(unlink("work/new"));
		refuse(self, creat("work/new", 0644));
	}
}

TEST_F(keeping, no_burst_begins_beside_a_removal)
{
	pid_t remover = start_asking(self, unlink("work/file"));
	uint64_t removal = self->question.record.seq;

	begin_burst(self);
	refuse(self, creat("work/new", 0644));
	self->question.record.seq = removal;
	EXPECT_EQ(0, end_after(self, remover, PINFOLD_VERDICT_ALLOW));
}

TEST_F(keeping, burst_lapses)
{
	pid_t child = start_asking(self, mkdir("work/first", 0755));

	allow_burst(self);
	EXPECT_EQ(0, end_unasked(self, child));
	sleep(PINFOLD_BURST_SECONDS);
	EXPECT_FALSE(is_unfinished(self, PINFOLD_UNFINISHED_BURST));
	refuse(self, creat("work/new", 0644));
}

static int make_many(int count)
{
	char name[32];

	while (count--) {
		sprintf(name, "work/%d", count);
		close(must(creat(name, 0644)));
	}
	return 0;
}

TEST_F(keeping, label_asks_once_its_notices_are_many)
{
	size_t notices = 0;
	pid_t child;

	begin_burst(self);
	do_alone(self, make_many(PINFOLD_NOTICES_MAX));
	pinfold_kernel_wakes(self->pen.kernel, NULL, NULL);
	child = start_in(&self->pen, USER, creat("work/new", 0644));
	must(poll(&self->wake, 1, -1));
	EXPECT_EQ(0, inode_of("work/new"));
	for (bool answered = false; !answered || notices < PINFOLD_NOTICES_MAX;) {
		wait_until(fetch(self));
		notices += is_notice(self);
		if (!is_notice(self)) {
			answer(self, PINFOLD_VERDICT_DENY);
			answered = true;
		}
	}
	EXPECT_EQ(EACCES, end_unasked(self, child));
}

static int create_traced(void)
{
	pid_t tracee = must(fork());

	if (!tracee)
		_exit(error_of(ptrace(PTRACE_TRACEME, 0, NULL, NULL) ?: creat("work/new", 0644)));
	errno = pinfold_child_wait(tracee);
	return errno ? -1 : 0;
}

TEST_F(keeping, traced_process_asks)
{
	begin_burst(self);
	refuse(self, create_traced());
	EXPECT_EQ(PINFOLD_OP_CREATE, self->question.record.op);
}

TEST_F(keeping, new_supervisor_gets_the_notices_and_no_burst)
{
	begin_burst(self);
	do_alone(self, creat("work/new", 0644));
	supervise(self);
	take_notice(self, PINFOLD_OP_CREATE, "work/new");
	refuse(self, creat("work/newer", 0644));
}

TEST_F(keeping, notices_outlast_the_label)
{
	begin_burst(self);
	do_alone(self, creat("work/new", 0644));
	check(!command(unbind, self->pen.kernel, self->pen.id));
	ASSERT_TRUE(fetch(self));
	EXPECT_EQ(inode_of("work/new"), self->question.record.inode);
	EXPECT_FALSE(is_unfinished(self, PINFOLD_UNFINISHED_BURST));
}

/* The leak check finds what the label doesn't free. */
TEST_F(keeping, unfetched_notices_count_against_the_label)
{
	uint64_t before;

	begin_burst(self);
	before = pinfold_pen_get(&self->pen).bytes;
	do_alone(self, make_many(100));
	EXPECT_LT(before + 100 * sizeof(struct pinfold_record), pinfold_pen_get(&self->pen).bytes);
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	mount_disk();
	return test_harness_run(argc, argv);
}
