// SPDX-License-Identifier: GPL-2.0-only
/* Guarded files and approvals, with the test as the supervisor. */
#include <fcntl.h>
#include <liburing.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "act.h"
#include "harness.h"
#include "kernel/record.h"

#define CHECKED "checked"

FIXTURE(asked)
{
	struct pen pen;
	struct pollfd wake;
	struct pinfold_event question;
};

FIXTURE_SETUP(asked)
{
	struct pinfold_error error;

	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&self->pen, ENFORCING(.flags = PINFOLD_TABLE_ASK), 0);
	self->wake.fd = must(pinfold_kernel_supervise(self->pen.kernel, self->pen.id, &error));
	self->wake.events = POLLIN;
}

FIXTURE_TEARDOWN(asked)
{
	pinfold_pen_close(&self->pen);
}

static bool fetch(FIXTURE_DATA(asked) * self)
{
	struct pinfold_batch batch;

	pinfold_kernel_wakes(self->pen.kernel, NULL, NULL);
	check(!command(questions, self->pen.kernel, self->pen.id, &batch,
		       &(struct pinfold_unfinished){}));
	return pinfold_batch_next(&batch, &self->question);
}

static void await_question(FIXTURE_DATA(asked) * self)
{
	while (!fetch(self))
		must(poll(&self->wake, 1, -1));
}

static int answer(FIXTURE_DATA(asked) * self, enum pinfold_verdict verdict, const char *reason)
{
	return command(answer, self->pen.kernel, self->pen.id, self->question.record.seq, verdict,
		       reason);
}

/* Puts a sealed copy of the checked bytes at the source name. */
static void seal(FIXTURE_DATA(asked) * self)
{
	int fd = must(open("work", O_TMPFILE | O_WRONLY, 0644));

	must(write(fd, CHECKED, strlen(CHECKED)));
	check(!command(seal, self->pen.kernel, self->pen.id, self->question.record.seq, fd));
	must(fchown(fd, USER, USER));
	must(linkat(fd, "", AT_FDCWD, "work/sealed", AT_EMPTY_PATH));
	must(rename("work/sealed", "work/file"));
	close(fd);
}

/* Whether the first line of a file begins with @text. */
static bool begins_with(const char *path, const char *text)
{
	FILE *file = fopen(path, "r");
	char line[256];

	check(file && fgets(line, sizeof(line), file));
	fclose(file);
	return !strncmp(line, text, strlen(text));
}

/* Waits until @child is off the processor, and returns how often it has gone to sleep. */
static long count_sleeps(pid_t child)
{
	char path[64], line[256];
	long sleeps = -1;
	FILE *status;

	sprintf(path, "/proc/%d/syscall", child);
	wait_until(!begins_with(path, "running"));
	sprintf(path, "/proc/%d/status", child);
	status = fopen(path, "r");
	check(status);
	while (sleeps < 0 && fgets(line, sizeof(line), status))
		if (sscanf(line, "voluntary_ctxt_switches: %ld", &sleeps) != 1)
			sleeps = -1;
	fclose(status);
	return must(sleeps);
}

static bool stays_asleep(pid_t child)
{
	long sleeps = count_sleeps(child);

	usleep(50000);
	return count_sleeps(child) == sleeps;
}

static pid_t start_saving(FIXTURE_DATA(asked) * self)
{
	pid_t child = start_in(&self->pen, USER, rename("work/file", "work/guarded"));

	await_question(self);
	return child;
}

TEST_F(asked, checked_bytes_land)
{
	int early = must(open("work/file", O_WRONLY));
	pid_t child = start_saving(self);
	const struct event *event;
	struct stat file;

	EXPECT_EQ(PINFOLD_OP_RENAME, self->question.record.op);
	EXPECT_EQ(PINFOLD_CAUSE_GUARD, self->question.record.cause);
	EXPECT_EQ(child, self->question.record.pid);
	EXPECT_STREQ(WORLD "/work/guarded", self->question.target);
	EXPECT_STREQ(WORLD "/work/file", self->question.source);
	must(stat("work/guarded", &file));
	EXPECT_EQ(file.st_ino, self->question.record.inode);
	must(stat("work", &file));
	EXPECT_EQ(file.st_ino, self->question.record.parent_inode);
	EXPECT_FALSE(fetch(self));
	seal(self);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	ASSERT_EQ(0, pinfold_child_wait(child));
	must(write(early, "late", 4));
	EXPECT_TRUE(pinfold_file_holds("work/guarded", CHECKED));

	pinfold_pen_read(&self->pen);
	ASSERT_EQ(1, self->pen.count);
	event = self->pen.events;
	EXPECT_EQ(PINFOLD_VERDICT_ALLOW, event->head.verdict);
	EXPECT_NE(0, event->head.flags & PINFOLD_RECORD_ANSWERED);
}

TEST_F(asked, refusal_gives_its_reason)
{
	pid_t child = start_saving(self);
	const struct event *event;

	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_DENY, "core.fsmonitor"));
	EXPECT_EQ(EACCES, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("work/guarded", CONTENT));
	pinfold_pen_read(&self->pen);
	event = pinfold_pen_find(&self->pen, PINFOLD_OP_RENAME, PINFOLD_VERDICT_DENY,
				 PINFOLD_CAUSE_GUARD);
	ASSERT_NE(NULL, event);
	EXPECT_STREQ("core.fsmonitor", event->text);
	EXPECT_EQ(ENOENT, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_EQ(0, error_in(&self->pen, USER, unlink("work/file")));
}

TEST_F(asked, only_the_sealed_file_lands)
{
	pid_t child = start_saving(self);

	seal(self);
	must(rename("work/dir/hook", "work/file"));
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_EQ(EACCES, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
}

TEST_F(asked, nothing_lands_unsealed)
{
	pid_t child = start_saving(self);

	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_EQ(EACCES, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
}

TEST_F(asked, seal_holds_against_every_label)
{
	pid_t child = start_saving(self);
	struct pen other;
	struct pen *pens[] = { &self->pen, &other };

	pinfold_pen_open(&other, ENFORCING(), 0);
	seal(self);
	for (size_t i = 0; i < ARRAY_SIZE(pens); i++) {
		EXPECT_EQ(EACCES, error_in(pens[i], USER, pinfold_file_put("work/file", "more")));
		EXPECT_EQ(EACCES, error_in(pens[i], USER, truncate("work/file", 0)));
		EXPECT_EQ(EACCES, error_in(pens[i], USER, chmod("work/file", 0666)));
		EXPECT_EQ(EACCES, error_in(pens[i], USER, link("work/file", "work/spare")));
	}
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_EQ(0, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("work/guarded", CHECKED));
	pinfold_pen_close(&other);
}

TEST_F(asked, linked_file_stays_sealed)
{
	pid_t child;

	must(unlink("work/guarded"));
	child = start_in(&self->pen, USER, link("work/file", "work/guarded"));
	await_question(self);
	EXPECT_EQ(PINFOLD_OP_LINK, self->question.record.op);
	seal(self);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	ASSERT_EQ(0, pinfold_child_wait(child));
	EXPECT_EQ(EACCES, error_in(&self->pen, USER, pinfold_file_put("work/file", "more")));
	EXPECT_EQ(0, error_in(&self->pen, USER, unlink("work/file")));
	EXPECT_TRUE(pinfold_file_holds("work/guarded", CHECKED));
}

TEST_F(asked, deletion)
{
	for (int allow = 0; allow < 2; allow++) {
		pid_t child = start_in(&self->pen, USER, unlink("work/guarded"));

		await_question(self);
		EXPECT_EQ(PINFOLD_OP_DELETE, self->question.record.op);
		ASSERT_EQ(0,
			  answer(self, allow ? PINFOLD_VERDICT_ALLOW : PINFOLD_VERDICT_DENY, NULL));
		EXPECT_EQ(allow ? 0 : EACCES, pinfold_child_wait(child));
		EXPECT_EQ(allow ? ENOENT : 0, error_of(access("work/guarded", F_OK)));
	}
}

static const struct grant git_folder[] = {
	{ "/w/work/dir/*", PINFOLD_RIGHT_PLAIN },
	{ "/w/work/dir/state", PINFOLD_RIGHT_GUARD },
	{ "/w/work/dir/refs/", PINFOLD_RIGHT_GUARD },
	{},
};

static void ignore(int number)
{
}

/* Without SA_RESTART, so that a wait that failed with EINTR would show. */
static void catch_sigusr1(void)
{
	must(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL));
}

TEST_F(asked, rmdir)
{
	pinfold_pen_swap(&self->pen, ENFORCING(.more_grants = git_folder));
	pinfold_world_add("work/dir/refs/");
	for (int allow = 0; allow < 2; allow++) {
		enum pinfold_verdict verdict = allow ? PINFOLD_VERDICT_ALLOW : PINFOLD_VERDICT_DENY;
		pid_t child = start_in(&self->pen, USER, rmdir("work/dir/refs"));

		await_question(self);
		EXPECT_NE(0, self->question.record.flags & PINFOLD_RECORD_DIRECTORY);
		ASSERT_EQ(0, answer(self, verdict, NULL));
		EXPECT_EQ(allow ? 0 : EACCES, pinfold_child_wait(child));
		EXPECT_EQ(allow ? ENOENT : 0, error_of(access("work/dir/refs", F_OK)));
	}
}

TEST_F(asked, plain_folder_takes_only_the_checked_copy)
{
	struct pen *pen = &self->pen;
	pid_t child;

	pinfold_pen_swap(pen, ENFORCING(.more_grants = git_folder));
	EXPECT_EQ(EACCES, error_in(pen, USER, link("work/file", "work/dir/state")));
	EXPECT_EQ(EACCES, error_in(pen, USER, link("work/dir/hook", "work/dir/state")));
	EXPECT_EQ(EACCES, error_in(pen, USER, mkfifo("work/dir/state", 0644)));
	pinfold_pen_read(pen);
	ASSERT_EQ(3, pen->count);
	for (size_t i = 0; i < pen->count; i++)
		EXPECT_EQ(0, pen->events[i].head.flags & PINFOLD_RECORD_TIMED_OUT);

	child = start_in(pen, USER, rename("work/file", "work/dir/state"));
	await_question(self);
	seal(self);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_EQ(0, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("work/dir/state", CHECKED));
}

TEST_F(asked, folder_stays_usable_meanwhile)
{
	pid_t child = start_saving(self);

	EXPECT_EQ(0, error_in(&self->pen, USER, rename("work/dir/hook", "work/new")));
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_DENY, NULL));
	EXPECT_EQ(EACCES, pinfold_child_wait(child));
}

static long own_sleeps(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

/* The waiter never runs meanwhile, so a lock that it held would stop the renames for good. */
TEST_F(asked, waiter_sleeps_and_holds_no_lock)
{
	const int rounds = 500;
	pid_t child = start_saving(self);
	long sleeps = count_sleeps(child), lock_waits = -own_sleeps();
	time_t deadline = time(NULL) + PINFOLD_GUARD_SECONDS / 3;

	/* On a slow kernel, all of the rounds could outlast the question. */
	for (int i = 0; i < rounds && time(NULL) < deadline; i++) {
		must(rename("docs/file", "closed/moved"));
		must(rename("closed/moved", "docs/file"));
	}
	lock_waits += own_sleeps();
	EXPECT_GT(rounds / 50, lock_waits);
	must(rename("work/file", "docs/moved"));
	must(rename("docs/moved", "work/file"));
	EXPECT_TRUE(stays_asleep(child));
	EXPECT_EQ(sleeps, count_sleeps(child));

	seal(self);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_EQ(0, pinfold_child_wait(child));
}

static pid_t start_reading(FIXTURE_DATA(asked) * self)
{
	pid_t child = start_in(&self->pen, USER, (catch_sigusr1(), open("closed/file", O_RDONLY)));

	await_question(self);
	count_sleeps(child);
	return child;
}

/* A waiter that was disturbed goes back to sleep, and takes the answer to its first question. */
static int finish_reading(FIXTURE_DATA(asked) * self, pid_t child)
{
	check(stays_asleep(child));
	check(!fetch(self));
	check(!answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	return pinfold_child_wait(child);
}

/* Long before its question would lapse. */
static bool ends_soon(FIXTURE_DATA(asked) * self, pid_t child, int error)
{
	time_t asked = self->question.record.time / 1000000000;

	return pinfold_child_wait(child) == error &&
	       time(NULL) < asked + PINFOLD_APPROVAL_SECONDS - 1;
}

TEST_F(asked, answer_wakes_only_its_waiter)
{
	pid_t first = start_reading(self);
	struct pinfold_event question = self->question;
	long sleeps = count_sleeps(first);

	EXPECT_EQ(0, finish_reading(self, start_reading(self)));
	EXPECT_EQ(sleeps, count_sleeps(first));
	self->question = question;
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_TRUE(ends_soon(self, first, 0));
}

TEST_F(asked, wait_goes_on_after_a_signal_handler)
{
	pid_t child = start_reading(self);
	long sleeps = count_sleeps(child);

	must(kill(child, SIGUSR1));
	wait_until(count_sleeps(child) > sleeps);
	EXPECT_EQ(0, finish_reading(self, child));
}

static void count_wake(uint64_t label_id, void *count)
{
	++*(int *)count;
}

TEST_F(asked, signals_send_no_more_wakes)
{
	pid_t child = start_in(&self->pen, USER, (catch_sigusr1(), open("closed/file", O_RDONLY)));
	int wakes = 0;

	must(poll(&self->wake, 1, -1));
	for (int i = 0; i < 3; i++) {
		long sleeps = count_sleeps(child);

		must(kill(child, SIGUSR1));
		wait_until(count_sleeps(child) > sleeps);
	}
	pinfold_kernel_wakes(self->pen.kernel, count_wake, &wakes);
	EXPECT_EQ(1, wakes);
	ASSERT_TRUE(fetch(self));
	EXPECT_EQ(0, finish_reading(self, child));
}

TEST_F(asked, wait_can_be_stopped)
{
	pid_t child = start_reading(self);
	int status;

	must(kill(child, SIGSTOP));
	must(waitpid(child, &status, WUNTRACED));
	ASSERT_TRUE(WIFSTOPPED(status));
	must(kill(child, SIGCONT));
	EXPECT_EQ(0, finish_reading(self, child));
}

TEST_F(asked, wait_can_be_frozen)
{
	pid_t child = start_reading(self);
	char freeze[160], events[160];

	sprintf(freeze, "%.127s/cgroup.freeze", self->pen.cgroup);
	sprintf(events, "%.127s/cgroup.events", self->pen.cgroup);
	must(pinfold_file_put(freeze, "1"));
	wait_until(pinfold_file_holds(events, "populated 1\nfrozen 1\n"));
	must(pinfold_file_put(freeze, "0"));
	EXPECT_EQ(0, finish_reading(self, child));
}

/* A tracer's stop at the end of a call runs task work earlier than usual. */
TEST_F(asked, traced_waiter_sleeps_too)
{
	pid_t child = start_reading(self);
	int status;

	must(ptrace(PTRACE_SEIZE, child, NULL, NULL));
	must(ptrace(PTRACE_INTERRUPT, child, NULL, NULL));
	/* The stop for the interrupt, and then the one as the call starts again. */
	for (int stops = 0; stops < 2; stops++) {
		must(waitpid(child, &status, 0));
		ASSERT_TRUE(WIFSTOPPED(status));
		must(ptrace(PTRACE_SYSCALL, child, NULL, NULL));
	}
	EXPECT_TRUE(stays_asleep(child));
	ASSERT_EQ(0, waitpid(child, &status, WNOHANG));

	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	must(waitpid(child, &status, 0));
	must(ptrace(PTRACE_DETACH, child, NULL, NULL));
	EXPECT_TRUE(ends_soon(self, child, 0));
}

TEST_F(asked, new_grant_ends_the_wait)
{
	static const struct grant opened[] = { { "/w/closed/*", PINFOLD_RIGHT_READ }, {} };
	pid_t child = start_reading(self);

	pinfold_pen_swap(&self->pen, ENFORCING(.flags = PINFOLD_TABLE_ASK, .more_grants = opened));
	EXPECT_TRUE(ends_soon(self, child, 0));
}

TEST_F(asked, lifting_the_label_ends_the_wait)
{
	pid_t child = start_reading(self);

	ASSERT_EQ(0, command(unbind, self->pen.kernel, self->pen.id));
	EXPECT_TRUE(ends_soon(self, child, 0));
}

TEST_F(asked, wait_can_be_killed)
{
	pid_t child = start_saving(self);

	seal(self);
	must(kill(child, SIGKILL));
	EXPECT_EQ(-SIGKILL, pinfold_child_wait(child));
	answer(self, PINFOLD_VERDICT_ALLOW, NULL);
	EXPECT_TRUE(pinfold_file_holds("work/guarded", CONTENT));
	EXPECT_EQ(0, error_in(&self->pen, USER, unlink("work/file")));
}

static int supervise_until_asked(__u64 id, int ready)
{
	struct pinfold_error error;
	struct pollfd wake = { pinfold_kernel_supervise(pinfold_link_open(), id, &error), POLLIN,
			       0 };

	must(wake.fd);
	must(write(ready, "", 1));
	return poll(&wake, 1, -1);
}

TEST_F(asked, supervisor_that_dies_refuses)
{
	time_t start = time(NULL);
	pid_t supervisor;
	int ready[2];

	must(pipe(ready));
	supervisor = start_in(NULL, USER, supervise_until_asked(self->pen.id, ready[1]));
	must(read(ready[0], &(char){ 0 }, 1));
	EXPECT_EQ(EACCES, error_in(&self->pen, USER, pinfold_file_put("closed/file", "more")));
	EXPECT_GT(start + PINFOLD_APPROVAL_SECONDS, time(NULL));
	EXPECT_EQ(0, pinfold_child_wait(supervisor));
	EXPECT_TRUE(pinfold_file_holds("closed/file", CONTENT));
}

TEST_F(asked, death_of_a_new_supervisor_wakes_the_waiter)
{
	pid_t child = start_reading(self), supervisor;
	int ready[2];

	must(pipe(ready));
	supervisor = start_in(NULL, USER, supervise_until_asked(self->pen.id, ready[1]));
	must(read(ready[0], &(char){ 0 }, 1));
	EXPECT_TRUE(stays_asleep(child));
	must(kill(supervisor, SIGKILL));
	EXPECT_TRUE(ends_soon(self, child, EACCES));
	EXPECT_EQ(-SIGKILL, pinfold_child_wait(supervisor));
	pinfold_pen_read(&self->pen);
	ASSERT_EQ(1, self->pen.count);
	EXPECT_EQ(PINFOLD_RECORD_UNASKED, self->pen.events->head.flags);
}

/* While there is no room for its question, the child is refused at once. */
static void ask_and_die(FIXTURE_DATA(asked) * self)
{
	pid_t child = start_in(&self->pen, USER, open("closed/file", O_RDONLY));
	siginfo_t ended = {};

	while (!fetch(self) && !ended.si_pid)
		must(waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT));
	must(kill(child, SIGKILL));
	pinfold_child_wait(child);
}

TEST_F(asked, abandoned_questions_make_room)
{
	while (self->question.record.seq <= PINFOLD_QUESTIONS_MAX)
		ask_and_die(self);
	self->question.record.seq = 1;
	EXPECT_EQ(ENOENT, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
}

TEST_F(asked, silence_refuses)
{
	time_t start = time(NULL);

	EXPECT_EQ(EACCES, pinfold_child_wait(start_saving(self)));
	EXPECT_LE(start + PINFOLD_GUARD_SECONDS - 1, time(NULL));
	pinfold_pen_read(&self->pen);
	ASSERT_EQ(1, self->pen.count);
	EXPECT_EQ(PINFOLD_RECORD_TIMED_OUT, self->pen.events->head.flags);
	EXPECT_EQ(ENOENT, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
}

static int rename_by_ring(void)
{
	return pinfold_act_by_ring(&(struct trial){
		.op = PINFOLD_OP_RENAME, .source = "work/file", .path = "work/guarded" });
}

TEST_F(asked, some_things_are_never_asked)
{
	struct pen *pen = &self->pen;

	EXPECT_EQ(EACCES, error_in(pen, USER, rename_by_ring()));
	EXPECT_EQ(EACCES, error_in(pen, USER, open("work/guarded", O_WRONLY)));
	EXPECT_EQ(EACCES, error_in(pen, USER, open("work/kept", O_WRONLY)));
	EXPECT_EQ(EACCES, error_in(pen, USER, open("work/secret", O_RDONLY)));
	EXPECT_EQ(EACCES, error_in(pen, USER, rename("work/secret", "work/guarded")));
	EXPECT_EQ(EACCES, error_in(pen, USER,
				   renameat2(AT_FDCWD, "work/file", AT_FDCWD, "work/guarded",
					     RENAME_EXCHANGE)));
	EXPECT_FALSE(fetch(self));
	EXPECT_EQ(0, error_in(NULL, USER, rename_by_ring()));
}

static int read_twice(void)
{
	must(pinfold_file_peek("closed/file"));
	return pinfold_file_peek("closed/file");
}

TEST_F(asked, approval_holds_for_one_call)
{
	pid_t child = start_in(&self->pen, USER, read_twice());

	await_question(self);
	EXPECT_EQ(PINFOLD_OP_READ, self->question.record.op);
	EXPECT_EQ(PINFOLD_CAUSE_CLOSED, self->question.record.cause);
	EXPECT_STREQ(WORLD "/closed/file", self->question.target);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	await_question(self);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_DENY, NULL));
	EXPECT_EQ(EACCES, pinfold_child_wait(child));
}

TEST_F(asked, approval_holds_for_one_file)
{
	pid_t child;

	must(symlink("../closed/file", "work/link"));
	child = start_in(&self->pen, USER, pinfold_file_put("work/link", "more"));
	await_question(self);
	must(symlink("../docs/file", "work/other"));
	must(rename("work/other", "work/link"));
	answer(self, PINFOLD_VERDICT_ALLOW, NULL);
	await_question(self);
	EXPECT_STREQ(WORLD "/docs/file", self->question.target);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_DENY, NULL));
	EXPECT_EQ(EACCES, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("docs/file", CONTENT));
}

TEST_F(asked, one_approval_creates_a_file)
{
	pid_t child = start_in(&self->pen, USER, creat("closed/new", 0644));

	await_question(self);
	EXPECT_EQ(PINFOLD_OP_CREATE, self->question.record.op);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_EQ(0, pinfold_child_wait(child));
	EXPECT_EQ(0, access("closed/new", F_OK));
}

TEST_F(asked, one_approval_overwrites_a_file)
{
	pid_t child = start_in(&self->pen, USER, creat("closed/file", 0644));

	await_question(self);
	ASSERT_EQ(0, answer(self, PINFOLD_VERDICT_ALLOW, NULL));
	EXPECT_EQ(0, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("closed/file", ""));
}

static int start_server(struct sockaddr_in *address)
{
	int server = must(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
	socklen_t size = sizeof(*address);

	*address = (struct sockaddr_in){ AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	must(bind(server, address, size));
	must(getsockname(server, address, &size));
	must(listen(server, 1));
	return server;
}

TEST_F(asked, connection)
{
	struct sockaddr_in address;
	int server = start_server(&address);
	socklen_t size = sizeof(address);

	for (int allow = 0; allow < 2; allow++) {
		pid_t child = start_in(&self->pen, USER,
				       connect(socket(AF_INET, SOCK_STREAM, 0), &address, size));

		await_question(self);
		EXPECT_EQ(PINFOLD_OP_CONNECT, self->question.record.op);
		EXPECT_EQ(ntohs(address.sin_port), self->question.record.port);
		EXPECT_EQ(EAGAIN, error_of(accept(server, NULL, NULL)));
		ASSERT_EQ(0,
			  answer(self, allow ? PINFOLD_VERDICT_ALLOW : PINFOLD_VERDICT_DENY, NULL));
		ASSERT_EQ(allow ? 0 : EACCES, pinfold_child_wait(child));
	}
	wait_until(accept(server, NULL, NULL) >= 0);
}

/* Behind a timer, so that io_uring connects in task work, as some other call returns. */
static int connect_later(const struct sockaddr_in *address)
{
	struct __kernel_timespec delay = { .tv_nsec = 100000000 };
	struct io_uring *ring = pinfold_ring_open(0);
	struct io_uring_sqe *timer = io_uring_get_sqe(ring);
	struct io_uring_cqe *done[2];

	io_uring_prep_timeout(timer, &delay, 0, 0);
	timer->flags |= IOSQE_IO_HARDLINK;
	io_uring_prep_connect(io_uring_get_sqe(ring), must(socket(AF_INET, SOCK_STREAM, 0)),
			      (const struct sockaddr *)address, sizeof(*address));
	must(io_uring_submit(ring));
	wait_until(io_uring_peek_batch_cqe(ring, done, 2) == 2);
	errno = -done[1]->res;
	return errno ? -1 : 0;
}

TEST_F(asked, deferred_io_uring_is_refused_and_recorded)
{
	struct sockaddr_in address;
	int server = start_server(&address);

	EXPECT_EQ(EACCES, error_in(&self->pen, USER, connect_later(&address)));
	EXPECT_EQ(EAGAIN, error_of(accept(server, NULL, NULL)));
	pinfold_pen_read(&self->pen);
	ASSERT_EQ(1, self->pen.count);
	EXPECT_EQ(PINFOLD_RECORD_UNASKED, self->pen.events->head.flags);
	EXPECT_EQ(0, error_in(NULL, USER, connect_later(&address)));
}

TEST_F(asked, thread_with_a_ring_is_asked_about_its_own_calls)
{
	pid_t child = start_in(&self->pen, USER,
			       (pinfold_ring_open(0), open("closed/file", O_RDONLY)));

	await_question(self);
	EXPECT_EQ(0, finish_reading(self, child));
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	return test_harness_run(argc, argv);
}
