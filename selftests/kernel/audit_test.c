// SPDX-License-Identifier: GPL-2.0-only
/* What a record says, and how the queue hands records over. */
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <time.h>

#include "harness.h"
#include "kernel/record.h"

/* Notes of this size fill a queue several times over. */
#define FLOOD 1000

FIXTURE(audit)
{
	struct pen pen;
};

FIXTURE_SETUP(audit)
{
	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&self->pen, ENFORCING(), 0);
}

FIXTURE_TEARDOWN(audit)
{
	pinfold_pen_close(&self->pen);
}

static void note(struct pen *pen, const char *text, enum pinfold_verdict verdict)
{
	check(!command(note, pen->kernel, pen->id, text, verdict));
}

static void flood(struct pen *pen, enum pinfold_verdict verdict)
{
	static char text[PINFOLD_TEXT_MAX];

	memset(text, 'x', sizeof(text) - 1);
	for (int i = 0; i < FLOOD; i++)
		note(pen, text, verdict);
}

TEST_F(audit, says_who_and_when)
{
	time_t before = time(NULL);
	pid_t child = start_in(&self->pen, USER, open("work/secret", O_RDONLY));
	const struct event *event;
	char exe[PATH_MAX];

	ASSERT_EQ(EACCES, pinfold_child_wait(child));
	pinfold_pen_read(&self->pen);
	ASSERT_EQ(1, self->pen.count);
	event = self->pen.events;
	EXPECT_EQ(1, event->head.seq);
	EXPECT_EQ(1, event->head.generation);
	EXPECT_EQ(child, event->head.pid);
	EXPECT_EQ(getpid(), event->head.ppid);
	EXPECT_EQ(USER, event->head.uid);
	EXPECT_LE(before, event->head.time / 1000000000);
	EXPECT_GE(time(NULL) + 1, event->head.time / 1000000000);
	EXPECT_STREQ(WORLD "/work/secret", event->target);
	ASSERT_NE(NULL, realpath("/proc/self/exe", exe));
	EXPECT_STREQ(strrchr(exe, '/'), strrchr(event->exe, '/'));
}

TEST_F(audit, keeps_every_byte_of_a_name)
{
	ASSERT_EQ(0, error_in(&self->pen, USER, symlink("\x1b[2J\xff", "work/a\n\"\x80")));
	pinfold_pen_read(&self->pen);
	ASSERT_EQ(1, self->pen.count);
	EXPECT_STREQ(WORLD "/work/a\n\"\x80", self->pen.events->target);
	EXPECT_STREQ("\x1b[2J\xff", self->pen.events->text);
}

TEST_F(audit, gives_arguments)
{
	static const char expected[] = "true\0two words\0\0last";
	const struct event *event;

	ASSERT_EQ(0, error_in(&self->pen, USER,
			      execl("/usr/bin/true", "true", "two words", "", "last", NULL)));
	pinfold_pen_read(&self->pen);
	event = pinfold_pen_find(&self->pen, PINFOLD_OP_EXEC, PINFOLD_VERDICT_ALLOW, 0);
	ASSERT_NE(NULL, event);
	EXPECT_STREQ("/usr/bin/true", event->target);
	ASSERT_EQ(sizeof(expected), event->head.text_len);
	EXPECT_EQ(0, memcmp(expected, event->text, sizeof(expected)));
	EXPECT_EQ(0, event->head.flags);
}

TEST_F(audit, gives_arguments_of_a_refused_program)
{
	/* On the stack, since a hook can't page an argument in. */
	char expected[] = "program\0apply";

	must(chmod("work/secret", 0755));
	ASSERT_EQ(EACCES, error_in(&self->pen, USER,
				   execl("work/secret", expected, strchr(expected, 0) + 1, NULL)));
	pinfold_pen_read(&self->pen);
	ASSERT_EQ(1, self->pen.count);
	ASSERT_EQ(sizeof(expected), self->pen.events->head.text_len);
	EXPECT_EQ(0, memcmp(expected, self->pen.events->text, sizeof(expected)));
}

TEST_F(audit, cuts_long_arguments)
{
	static char argument[3 * PINFOLD_TEXT_MAX];
	const struct event *event;

	memset(argument, 'x', sizeof(argument) - 1);
	ASSERT_EQ(0, error_in(&self->pen, USER, execl("/usr/bin/true", "true", argument, NULL)));
	pinfold_pen_read(&self->pen);
	event = pinfold_pen_find(&self->pen, PINFOLD_OP_EXEC, PINFOLD_VERDICT_ALLOW, 0);
	ASSERT_NE(NULL, event);
	EXPECT_EQ(PINFOLD_RECORD_TRUNCATED, event->head.flags);
	EXPECT_STREQ("true", event->text);
	EXPECT_EQ(PINFOLD_TEXT_MAX - sizeof("true") - 1, strspn(event->text + sizeof("true"), "x"));
}

TEST_F(audit, keeps_records_until_they_are_stored)
{
	struct pen *pen = &self->pen;
	struct pinfold_event event;
	struct pinfold_batch batch;

	note(pen, "first", PINFOLD_VERDICT_ALLOW);
	note(pen, "second", PINFOLD_VERDICT_DENY);
	for (int pass = 0; pass < 2; pass++) {
		ASSERT_EQ(0, command(read, pen->kernel, pen->id, 0, &batch));
		EXPECT_EQ(2, batch.seq);
		ASSERT_TRUE(pinfold_batch_next(&batch, &event));
		EXPECT_STREQ("first", event.text);
	}
	ASSERT_EQ(0, command(read, pen->kernel, pen->id, 1, &batch));
	ASSERT_EQ(0, command(read, pen->kernel, pen->id, 0, &batch));
	ASSERT_TRUE(pinfold_batch_next(&batch, &event));
	EXPECT_STREQ("second", event.text);
	EXPECT_EQ(PINFOLD_OP_NOTE, event.record.op);
	EXPECT_EQ(PINFOLD_VERDICT_DENY, event.record.verdict);
	EXPECT_FALSE(pinfold_batch_next(&batch, &event));
}

TEST_F(audit, outlasts_the_binding)
{
	ASSERT_EQ(EACCES, error_in(&self->pen, USER, open("work/secret", O_RDONLY)));
	ASSERT_EQ(0, command(unbind, self->pen.kernel, self->pen.id));
	pinfold_pen_read(&self->pen);
	EXPECT_EQ(1, self->pen.count);
}

TEST_F(audit, overflow_spares_denials_and_other_labels)
{
	struct pen *pen = &self->pen, quiet;
	__u64 empty = pinfold_pen_get(pen).bytes;

	pinfold_pen_open(&quiet, ENFORCING(), 0);
	ASSERT_EQ(EACCES, error_in(pen, USER, open("work/secret", O_RDONLY)));
	flood(pen, PINFOLD_VERDICT_ALLOW);
	EXPECT_EQ(0, error_in(pen, USER, pinfold_file_put("work/file", "more")));
	ASSERT_EQ(EACCES, error_in(pen, USER, open("work/kept", O_WRONLY)));
	note(&quiet, "routine", PINFOLD_VERDICT_ALLOW);
	EXPECT_LT(pinfold_pen_get(pen).bytes, FLOOD * PINFOLD_TEXT_MAX);

	pinfold_pen_read(pen);
	EXPECT_EQ(FLOOD + 3, pen->seq);
	EXPECT_LT(pen->count, FLOOD);
	for (size_t i = 1; i < pen->count; i++)
		ASSERT_LT(pen->events[i - 1].head.seq, pen->events[i].head.seq);
	EXPECT_NE(NULL,
		  pinfold_pen_find(pen, PINFOLD_OP_READ, PINFOLD_VERDICT_DENY, PINFOLD_CAUSE_DENY));
	EXPECT_NE(NULL, pinfold_pen_find(pen, PINFOLD_OP_WRITE, PINFOLD_VERDICT_DENY,
					 PINFOLD_CAUSE_PROTECT));
	EXPECT_EQ(empty, pinfold_pen_get(pen).bytes);
	pinfold_pen_read(&quiet);
	EXPECT_EQ(1, quiet.count);
	pinfold_pen_close(&quiet);
}

TEST_F(audit, a_queue_full_of_denials_lifts_no_rule)
{
	flood(&self->pen, PINFOLD_VERDICT_DENY);
	EXPECT_EQ(EACCES, error_in(&self->pen, USER, open("work/secret", O_RDONLY)));
	EXPECT_EQ(FLOOD + 1, pinfold_pen_get(&self->pen).seq);
	EXPECT_LT(pinfold_pen_get(&self->pen).bytes, FLOOD * PINFOLD_TEXT_MAX);
}

static void keep_id(uint64_t id, void *data)
{
	*(uint64_t *)data = id;
}

TEST_F(audit, wakes_the_subscriber_after_each_empty_read)
{
	struct pinfold_error error;
	struct pollfd wake = { pinfold_kernel_subscribe(self->pen.kernel, &error), POLLIN, 0 };

	ASSERT_LE(0, wake.fd);
	for (int round = 0; round < 2; round++) {
		uint64_t id = 0;

		pinfold_pen_read(&self->pen);
		ASSERT_EQ(EACCES, error_in(&self->pen, USER, open("work/secret", O_RDONLY)));
		ASSERT_EQ(1, poll(&wake, 1, -1));
		pinfold_kernel_wakes(self->pen.kernel, keep_id, &id);
		EXPECT_EQ(self->pen.id, id);
	}
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	pinfold_bench_stop_daemon();
	return test_harness_run(argc, argv);
}
