// SPDX-License-Identifier: GPL-2.0-only
/* Questions about keeping, with the test as the supervisor. */
#include <fcntl.h>
#include <liburing.h>
#include <linux/btrfs.h>
#include <linux/fs.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>

#include "compat_call.h"
#include "act.h"
#include "keeping.h"
#include "kernel/netlink.h"

static void await_stop(pid_t child)
{
	int status;

	must(waitpid(child, &status, WUNTRACED));
	check(WIFSTOPPED(status));
}

static int write_mapping(const struct trial *trial)
{
	int fd = open(trial->path, O_RDONLY);
	char name[32], *bytes;

	check(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fd, 0) == MAP_FAILED);
	sprintf(name, "/proc/self/fd/%d", fd);
	fd = open(name, O_RDWR);
	if (fd < 0)
		return -1;
	bytes = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fd, 0);
	check(bytes != MAP_FAILED);
	*bytes = '!';
	return 0;
}

static int chmod_by_descriptor(const struct trial *trial)
{
	return fchmod(must(open(trial->path, O_RDONLY)), 0600);
}

static int set_times(const struct trial *trial)
{
	return utimensat(AT_FDCWD, trial->path, (struct timespec[2]){}, 0);
}

static int set_attribute(const struct trial *trial)
{
	return setxattr(trial->path, "user.note", "x", 1, 0);
}

/* Since Linux 6.17 this reaches two hooks. */
static int set_flags(const struct trial *trial)
{
	int fd = must(open(trial->path, O_RDONLY)), flags;

	must(ioctl(fd, FS_IOC_GETFLAGS, &flags));
	flags |= FS_NODUMP_FL;
	return ioctl(fd, FS_IOC_SETFLAGS, &flags);
}

static int make_fifo(const struct trial *trial)
{
	return mkfifo(trial->path, 0644);
}

static int bind_to(int fd, const char *path)
{
	struct sockaddr_un address = { AF_UNIX, "" };

	strcpy(address.sun_path, path);
	return bind(fd, &address, sizeof(address));
}

static int bind_socket(const struct trial *trial)
{
	return bind_to(must(socket(AF_UNIX, SOCK_STREAM, 0)), trial->path);
}

static int truncate_as_compat(const struct trial *trial)
{
	char *low = pinfold_compat_memory();

	return pinfold_compat_call(COMPAT_TRUNCATE, (long)strcpy(low, trial->path), 1, 0);
}

#define ASKED(operation, change) .op = PINFOLD_OP_##operation, .detail = (change)
#define BYTES PINFOLD_CHANGE_CONTENT
#define MODE PINFOLD_CHANGE_MODE
#define SWAP .arg = RENAME_EXCHANGE, ASKED(RENAME, PINFOLD_CHANGE_EXCHANGE)
#define FOLDER .flags = PINFOLD_RECORD_DIRECTORY

static const struct trial routes[] = {
	{ "write", pinfold_act_write, "work/file", ASKED(WRITE, BYTES) },
	{ "o_trunc", pinfold_act_open, "work/file", .arg = O_RDONLY | O_TRUNC,
	  ASKED(WRITE, BYTES) },
	{ "mapping", write_mapping, "work/file", ASKED(WRITE, BYTES) },
	{ "truncate", pinfold_act_truncate, "work/file", ASKED(SETATTR, BYTES) },
	{ "compat", truncate_as_compat, "work/file", ASKED(SETATTR, BYTES) },
	{ "chmod", chmod_by_descriptor, "work/file", ASKED(SETATTR, MODE) },
	{ "chmod_folder", pinfold_act_chmod, "work", .arg = 0700, ASKED(SETATTR, MODE), FOLDER },
	{ "acl", pinfold_act_set_acl, "work/file", ASKED(SETATTR, MODE) },
	{ "times", set_times, "work/file", ASKED(SETATTR, 0) },
	{ "xattr", set_attribute, "work/file", ASKED(SETATTR, 0) },
	{ "flags", set_flags, "work/file", ASKED(SETATTR, 0) },
	{ "write_other_name", pinfold_act_write, "loose/alias", ASKED(WRITE, BYTES) },
	{ "chmod_other_name", chmod_by_descriptor, "loose/alias", ASKED(SETATTR, MODE) },
	{ "create", pinfold_act_create, "work/new", ASKED(CREATE, 0) },
	{ "fifo", make_fifo, "work/new", ASKED(CREATE, 0) },
	{ "bind", bind_socket, "work/new", ASKED(CREATE, 0) },
	{ "mkdir", pinfold_act_mkdir, "work/new", ASKED(MKDIR, 0), FOLDER },
	{ "symlink", pinfold_act_symlink, "work/new", ASKED(SYMLINK, 0) },
	{ "unlink", pinfold_act_delete, "work/file", ASKED(DELETE, 0) },
	{ "rmdir", pinfold_act_delete, "work/empty", ASKED(DELETE, 0), FOLDER },
	{ "link_in", pinfold_act_link, "work/new", "loose/file", ASKED(LINK, 0) },
	{ "link_out", pinfold_act_link, "loose/new", "work/file", ASKED(LINK, 0) },
	{ "link_unnamed", pinfold_act_link_unnamed, "work/new",
	  ASKED(LINK, PINFOLD_CHANGE_UNLINKED) },
	{ "rename_over", pinfold_act_rename, "work/file", "loose/file", ASKED(RENAME, 0) },
	{ "rename_out", pinfold_act_rename, "loose/new", "work/file", ASKED(RENAME, 0) },
	{ "move_folder_out", pinfold_act_rename, "loose/new", "work/dir", ASKED(RENAME, 0),
	  FOLDER },
	{ "move_outer_folder", pinfold_act_rename, "loose/new", "loose/outer", ASKED(RENAME, 0),
	  FOLDER },
	{ "exchange", pinfold_act_rename, "work/file", "loose/file", SWAP },
	{ "exchange_outer_folder", pinfold_act_rename, "loose/outer", "loose/file", SWAP },
	{ "exchange_folder_for_file", pinfold_act_rename, "loose/single", "loose/dir", SWAP,
	  FOLDER },
};

/* The ctime shows the changes that a fingerprint doesn't. */
static long look_at(const struct trial *route)
{
	struct stat file = {};

	lstat(route->path, &file);
	return pinfold_file_fingerprint(route->path) ^ file.st_ctim.tv_nsec ^
	       (unsigned long)pinfold_file_fingerprint(route->source) << 1;
}

static void check_question(const struct pinfold_event *question, const struct trial *route)
{
	const struct pinfold_record *record = &question->record;
	bool in_place = route->op == PINFOLD_OP_WRITE || route->op == PINFOLD_OP_SETATTR;
	char folder[64];

	sprintf(folder, "%.*s", (int)strcspn(route->path, "/"), route->path);
	check(record->cause == PINFOLD_CAUSE_UNKEPT);
	check(record->op == route->op);
	check(record->detail == route->detail);
	check(record->flags == route->flags);
	check(!strcmp(question->target + sizeof(WORLD), route->path));
	check(record->inode == inode_of(route->path));
	check(record->parent_inode == (in_place ? 0 : inode_of(folder)));
	if (route->source) {
		check(!strcmp(question->source + sizeof(WORLD), route->source));
		check(record->peer == (__u32)inode_of(route->source));
	}
}

static void try_route(const struct suite *suite, const struct trial *route)
{
	FIXTURE_DATA(keeping) *self = calloc(1, sizeof(*self));
	pid_t child;
	long before;

	check(self);
	set_up(self, DISK, suite->spec);
	before = look_at(route);
	if (!(suite->spec->flags & PINFOLD_TABLE_KEEP)) {
		check(!error_unasked(self, route->act(route)));
	} else {
		child = start_asking(self, route->act(route));
		check_question(&self->question, route);
		check(end_after(self, child, PINFOLD_VERDICT_DENY) == EACCES);
		check(look_at(route) == before);
		check(was_unkept(self, route->op, PINFOLD_RECORD_ANSWERED));

		child = start_asking(self, route->act(route));
		check(look_at(route) == before);
		check(!end_after(self, child, PINFOLD_VERDICT_ALLOW));
		check(!is_unfinished(self, self->question.record.seq));
	}
	check(look_at(route) != before);
	pinfold_pen_close(&self->pen);
	free(self);
}

TEST_F(keeping, other_paths_and_reads_are_not_asked_about)
{
	EXPECT_EQ(0, error_unasked(self, pinfold_file_peek("work/file")));
	EXPECT_EQ(0, error_unasked(self, pinfold_file_put("loose/file", "more")));
	EXPECT_EQ(0, error_unasked(self, rename("loose/dir", "loose/new")));
	EXPECT_EQ(0, error_unasked(self, unlink("loose/alias")));
	EXPECT_EQ(0, error_unasked(self, truncate("work/cache/file", 0)));
	EXPECT_EQ(0, error_unasked(self, open("work", O_TMPFILE | O_WRONLY, 0644)));
	EXPECT_EQ(0, error_unasked(self, fchmod(memfd_create("own", 0), 0600)));
	must(mkfifo("work/fifo", 0644));
	must(chown("work/fifo", USER, USER));
	EXPECT_EQ(0, error_unasked(self, open("work/fifo", O_RDWR)));
}

TEST_F(keeping, times_of_a_folder_are_not_kept)
{
	struct stat folder;

	EXPECT_EQ(0, error_unasked(self, set_times(&(struct trial){ .path = "work/dir" })));
	must(stat("work/dir", &folder));
	EXPECT_EQ(0, folder.st_mtime);
}

TEST_F(keeping, what_is_denied_is_not_kept)
{
	pid_t child;

	EXPECT_EQ(EACCES, error_unasked(self, unlink("work/kept")));
	pinfold_pen_swap(&self->pen, KEEPING(MONITOR));
	EXPECT_EQ(EACCES, error_unasked(self, unlink("work/fixed")));
	child = start_asking(self, unlink("work/kept"));
	EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
	child = start_asking(self, unlink("work/kept"));
	EXPECT_EQ(0, end_after(self, child, PINFOLD_VERDICT_ALLOW));
	pinfold_pen_read(&self->pen);
	EXPECT_NE(NULL, pinfold_pen_find(&self->pen, PINFOLD_OP_DELETE, PINFOLD_VERDICT_WOULD_DENY,
					 PINFOLD_CAUSE_PROTECT));
}

TEST_F(keeping, only_an_output_stream_is_exempt)
{
	pid_t child;

	pinfold_pen_add(&self->pen, PINFOLD_OBJECT_STREAM, "work/file", NULL, PINFOLD_RIGHT_WRITE);
	pinfold_pen_add(&self->pen, PINFOLD_OBJECT_STREAM, "work/second", NULL, PINFOLD_RIGHT_READ);
	EXPECT_EQ(0, error_unasked(self, pinfold_file_put("work/file", "more")));
	child = start_asking(self, unlink("work/file"));
	EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
	child = start_asking(self, pinfold_file_put("work/second", "more"));
	EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
}

/* The store's link is then the file's only name. */
TEST_F(keeping, deleted_file_is_asked_about_while_it_has_a_name)
{
	char name[32];
	pid_t child;

	sprintf(name, "/proc/self/fd/%ld", must(open("loose/file", O_PATH)));
	must(link("loose/file", "closed/stored"));
	must(unlink("loose/file"));
	child = start_asking(self, open(name, O_WRONLY | O_TRUNC));
	EXPECT_EQ(PINFOLD_CHANGE_CONTENT | PINFOLD_CHANGE_UNLINKED, self->question.record.detail);
	EXPECT_EQ(inode_of("closed/stored"), self->question.record.inode);
	EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
	EXPECT_TRUE(pinfold_file_holds("closed/stored", CONTENT));
	must(unlink("closed/stored"));
	EXPECT_EQ(0, error_unasked(self, open(name, O_WRONLY | O_TRUNC)));
}

/* The record's path loses its middle, and with it the folder that is kept. */
TEST_F(keeping, path_that_is_too_long_is_refused)
{
	char name[NAME_MAX + 1] = "";

	must(chdir("work"));
	memset(name, 'x', NAME_MAX);
	for (int i = 0; i <= PINFOLD_PATH_MAX / NAME_MAX; i++) {
		must(mkdir(name, 0755));
		must(chdir(name));
	}
	pinfold_world_add("file");
	EXPECT_EQ(EACCES, error_unasked(self, truncate("file", 0)));
	EXPECT_TRUE(was_unkept(self, PINFOLD_OP_SETATTR, PINFOLD_RECORD_UNASKED));
	pinfold_pen_swap(&self->pen, ENFORCING());
	EXPECT_EQ(0, error_unasked(self, truncate("file", 0)));
}

static int change_subvolume(unsigned long request)
{
	return ioctl(must(open("work", O_RDONLY)), request, &(struct btrfs_ioctl_vol_args){});
}

/* ENOTTY shows that the call has reached the file system, which isn't btrfs. */
TEST_F(keeping, subvolumes_stay_as_they_are_in_monitor_mode)
{
	pinfold_pen_swap(&self->pen, KEEPING(MONITOR));
	EXPECT_EQ(EPERM, error_unasked(self, change_subvolume(BTRFS_IOC_SNAP_DESTROY)));
	EXPECT_TRUE(was_unkept(self, PINFOLD_OP_IOCTL, PINFOLD_RECORD_UNASKED));
	EXPECT_EQ(ENOTTY, error_unasked(self, change_subvolume(BTRFS_IOC_SYNC)));
	pinfold_pen_swap(&self->pen, IN_MODE(MONITOR));
	EXPECT_EQ(ENOTTY, error_unasked(self, change_subvolume(BTRFS_IOC_SNAP_DESTROY)));
}

static int dump_core(void)
{
	must(chdir("work"));
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){ 8192, 8192 }));
	return kill(getpid(), SIGABRT);
}

TEST_F(keeping, core_dump_replaces_nothing)
{
	const char *setting = "/proc/sys/kernel/core_pattern";
	int fd = must(open(setting, O_RDWR));
	char pattern[256] = "";
	bool stayed;

	must(read(fd, pattern, sizeof(pattern) - 1));
	must(pwrite(fd, "file\n", 5, 0));
	EXPECT_EQ(-SIGABRT, error_unasked(self, dump_core()));
	stayed = pinfold_file_holds("work/file", CONTENT);
	EXPECT_TRUE(was_unkept(self, PINFOLD_OP_DELETE, PINFOLD_RECORD_UNASKED));
	pinfold_pen_swap(&self->pen, ENFORCING());
	EXPECT_EQ(-SIGABRT, error_unasked(self, dump_core()));
	must(pwrite(fd, pattern, strlen(pattern), 0));
	EXPECT_TRUE(stayed);
	EXPECT_FALSE(pinfold_file_holds("work/file", CONTENT));
}

static int by_ring(enum pinfold_op op, const char *path)
{
	return pinfold_act_by_ring(&(struct trial){
		.op = op, .path = path, .source = "loose/file" });
}

static int open_polled_ring(void)
{
	return syscall(SYS_io_uring_setup, 2,
		       &(struct io_uring_params){ .flags = IORING_SETUP_SQPOLL });
}

TEST_F(keeping, io_uring_changes_nothing_that_is_kept)
{
	const enum pinfold_op ops[] = { PINFOLD_OP_WRITE, PINFOLD_OP_RENAME, PINFOLD_OP_DELETE };
	pid_t child;

	for (size_t i = 0; i < ARRAY_SIZE(ops); i++) {
		EXPECT_EQ(EACCES, error_unasked(self, by_ring(ops[i], "work/file")));
		EXPECT_TRUE(was_unkept(self, ops[i], PINFOLD_RECORD_UNASKED));
		EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
		EXPECT_EQ(0, error_unasked(self, by_ring(ops[i], "work/cache/file")));
	}
	child = start_asking(self, (pinfold_ring_open(0), open("work/file", O_RDWR | O_NONBLOCK)));
	EXPECT_EQ(0, end_after(self, child, PINFOLD_VERDICT_ALLOW));
	EXPECT_EQ(EPERM, error_unasked(self, open_polled_ring()));

	pinfold_pen_swap(&self->pen, ENFORCING());
	EXPECT_EQ(0, error_unasked(self, open_polled_ring()));
	EXPECT_EQ(0, error_unasked(self, by_ring(PINFOLD_OP_DELETE, "work/file")));
}

TEST_F(keeping, would_deny_asks_again)
{
	pid_t child = start_asking(self, unlink("work/file"));
	uint64_t first = self->question.record.seq;

	answer(self, PINFOLD_VERDICT_WOULD_DENY);
	ASSERT_TRUE(asks(self, child));
	EXPECT_LT(first, self->question.record.seq);
	EXPECT_FALSE(is_unfinished(self, first));
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
	EXPECT_EQ(0, end_after(self, child, PINFOLD_VERDICT_ALLOW));
	EXPECT_FALSE(was_unkept(self, PINFOLD_OP_DELETE, ~0));
}

TEST_F(keeping, yes_holds_for_one_call_and_the_same_files)
{
	const char *const replaced[] = { "work/file", "work/second" };
	pid_t child = start_asking(self,
				   (must(truncate("work/file", 2)), truncate("work/file", 1)));

	answer(self, PINFOLD_VERDICT_ALLOW);
	ASSERT_TRUE(asks(self, child));
	EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
	EXPECT_TRUE(pinfold_file_holds("work/file", "co"));

	child = start_asking(self, rename("work/second", "work/file"));
	for (size_t i = 0; i < ARRAY_SIZE(replaced); i++) {
		pinfold_world_add("work/new");
		must(rename("work/new", replaced[i]));
		command(answer, self->pen.kernel, self->pen.id, self->question.record.seq,
			PINFOLD_VERDICT_ALLOW, NULL);
		ASSERT_TRUE(asks(self, child));
	}
	EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
}

/* The open has passed the hook when it waits for the lease. */
TEST_F(keeping, call_is_unfinished_until_it_ends)
{
	int leased = must(open("work/file", O_RDONLY));
	pid_t child;

	must(fcntl(leased, F_SETSIG, SIGURG));
	must(fcntl(leased, F_SETLEASE, F_RDLCK));
	child = start_asking(self, (must(creat("work/file", 0644)), kill(getpid(), SIGSTOP)));
	EXPECT_FALSE(is_unfinished(self, self->question.record.seq));
	answer(self, PINFOLD_VERDICT_ALLOW);
	wait_until(fcntl(leased, F_GETLEASE) == F_UNLCK);
	EXPECT_TRUE(is_unfinished(self, self->question.record.seq));
	must(fcntl(leased, F_SETLEASE, F_UNLCK));
	await_stop(child);
	EXPECT_FALSE(is_unfinished(self, self->question.record.seq));
	EXPECT_TRUE(pinfold_file_holds("work/file", ""));
}

TEST_F(keeping, unused_yes_lapses)
{
	pid_t child = start_asking(self, unlink("work/file"));

	must(kill(child, SIGSTOP));
	await_stop(child);
	answer(self, PINFOLD_VERDICT_ALLOW);
	wait_until(!is_unfinished(self, self->question.record.seq));
	must(kill(child, SIGCONT));
	ASSERT_TRUE(asks(self, child));
	must(kill(child, SIGKILL));
	EXPECT_EQ(-SIGKILL, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
}

TEST_F(keeping, frozen_waiter_changes_nothing_until_it_thaws)
{
	pid_t child = start_asking(self, unlink("work/file"));
	char freeze[160], events[160];

	sprintf(freeze, "%.127s/cgroup.freeze", self->pen.cgroup);
	sprintf(events, "%.127s/cgroup.events", self->pen.cgroup);
	must(pinfold_file_put(freeze, "1"));
	wait_until(pinfold_file_holds(events, "populated 1\nfrozen 1\n"));
	answer(self, PINFOLD_VERDICT_ALLOW);
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
	must(pinfold_file_put(freeze, "0"));
	EXPECT_EQ(0, pinfold_child_wait(child));
	EXPECT_EQ(0, inode_of("work/file"));
}

TEST_F(keeping, guard_is_asked_between_two_keeps)
{
	const enum pinfold_cause causes[] = { PINFOLD_CAUSE_UNKEPT, PINFOLD_CAUSE_GUARD,
					      PINFOLD_CAUSE_UNKEPT };
	pid_t child = start_in(&self->pen, USER, unlink("work/guarded"));

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		ASSERT_TRUE(asks(self, child));
		ASSERT_EQ(causes[i], self->question.record.cause);
		if (causes[i] == PINFOLD_CAUSE_UNKEPT)
			EXPECT_EQ(PINFOLD_CHANGE_GUARDED, self->question.record.detail);
		/* The supervisor would put the last question off until the first had ended. */
		wait_until(!is_unfinished(self, self->question.record.seq - 1));
		EXPECT_TRUE(pinfold_file_holds("work/guarded", CONTENT));
		answer(self, PINFOLD_VERDICT_ALLOW);
	}
	EXPECT_EQ(0, end_unasked(self, child));
	EXPECT_EQ(0, inode_of("work/guarded"));
}

static int bind_twice(void)
{
	int fd = must(socket(AF_UNIX, SOCK_STREAM, 0));

	must(bind_to(fd, "loose/socket"));
	return bind_to(fd, "work/new");
}

TEST_F(keeping, failed_bind_takes_its_socket_back)
{
	pid_t child = start_asking(self, bind_twice());

	EXPECT_EQ(EINVAL, end_after(self, child, PINFOLD_VERDICT_ALLOW));
	EXPECT_EQ(0, inode_of("work/new"));
}

/* Takes the next question about a write. Those about creating the same name may come or not. */
static void await_write(FIXTURE_DATA(keeping) * self, pid_t child)
{
	do {
		check(asks(self, child));
	} while (self->question.record.op == PINFOLD_OP_CREATE);
	check(self->question.record.op == PINFOLD_OP_WRITE);
}

static bool is_asleep(pid_t child)
{
	char path[64];

	sprintf(path, "/proc/%d/syscall", child);
	return !pinfold_file_holds(path, "running\n");
}

/* Some file systems cache no names, and then every restart begins with the hook for creating. */
TEST_F(keeping, uncached_name_needs_one_answer)
{
	pid_t child;

	move_to_disk(self);
	forget_names();
	child = start_in(&self->pen, USER, creat("work/file", 0644));
	await_write(self, child);
	wait_until(is_asleep(child));
	forget_names();
	answer(self, PINFOLD_VERDICT_ALLOW);
	while (asks(self, child))
		ASSERT_EQ(PINFOLD_OP_CREATE, self->question.record.op);
	EXPECT_EQ(0, pinfold_child_wait(child));
	EXPECT_TRUE(pinfold_file_holds("work/file", ""));
}

TEST_F(keeping, yes_to_creating_truncates_nothing)
{
	pid_t child;

	move_to_disk(self);
	child = start_asking(self, creat("work/new", 0644));
	wait_until(is_asleep(child));
	pinfold_world_add("work/new");
	forget_names();
	answer(self, PINFOLD_VERDICT_ALLOW);
	await_write(self, child);
	EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
	EXPECT_TRUE(pinfold_file_holds("work/new", CONTENT));
}

static void allow_with_sibling(FIXTURE_DATA(keeping) * self, const char *path)
{
	const struct pinfold_answer reply = { PINFOLD_VERDICT_ALLOW,
					      .siblings = &(uint64_t){ inode_of(path) },
					      .sibling_count = 1 };

	check(!command(reply, self->pen.kernel, self->pen.id, self->question.record.seq, &reply));
}

/*
 * Once their call has ended, siblings lapse too soon for a busy machine. They last longer if its
 * thread is stopped before it collects the answer.
 */
static void hold_sibling(FIXTURE_DATA(keeping) * self, const char *path)
{
	pid_t child = start_asking(self, unlink("work/file"));

	must(kill(child, SIGSTOP));
	await_stop(child);
	allow_with_sibling(self, path);
}

TEST_F(keeping, sibling_is_deleted_with_no_question)
{
	hold_sibling(self, "work/second");
	EXPECT_EQ(0, error_unasked(self, unlink("work/second")));
	EXPECT_EQ(0, inode_of("work/second"));
}

TEST_F(keeping, siblings_cover_nothing_else)
{
	const struct trial others[] = {
		{ "other_file", pinfold_act_delete, .path = "work/linked" },
		{ "other_folder", pinfold_act_delete, .path = "work/dir/second" },
		{ "write", pinfold_act_write, .path = "work/second" },
		{ "rename", pinfold_act_rename, "work/second", .source = "loose/file" },
	};

	must(link("work/second", "work/dir/second"));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		pid_t child;

		hold_sibling(self, "work/second");
		child = start_asking(self, others[i].act(&others[i]));
		EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
		/* That question has ended them. */
		child = start_asking(self, unlink("work/second"));
		EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
	}
}

TEST_F(keeping, siblings_lapse)
{
	pid_t child = start_asking(self, unlink("work/file"));

	allow_with_sibling(self, "work/second");
	EXPECT_EQ(0, pinfold_child_wait(child));
	usleep(100000);
	child = start_asking(self, unlink("work/second"));
	EXPECT_EQ(0, self->unfinished.count);
	EXPECT_EQ(EACCES, end_after(self, child, PINFOLD_VERDICT_DENY));
}

static int answer_with_bytes(FIXTURE_DATA(keeping) * self, size_t size)
{
	static const uint64_t zeroes[PINFOLD_SIBLINGS_MAX + 1];
	struct nl_msg *message = pinfold_netlink_message(self->pen.kernel, PINFOLD_CMD_ANSWER,
							 self->pen.id, size);
	struct pinfold_error error;

	nla_put_u64(message, PINFOLD_A_SEQ, self->question.record.seq);
	nla_put_u32(message, PINFOLD_A_VERDICT, PINFOLD_VERDICT_ALLOW);
	nla_put(message, PINFOLD_A_SIBLINGS, size, zeroes);
	if (pinfold_netlink_call(self->pen.kernel->calls, message, NULL, NULL, &error))
		return error.code;
	return 0;
}

TEST_F(keeping, malformed_siblings_are_refused)
{
	const size_t most = PINFOLD_SIBLINGS_MAX * sizeof(uint64_t);
	pid_t child = start_asking(self, unlink("work/file"));

	EXPECT_EQ(EINVAL, answer_with_bytes(self, 12));
	EXPECT_EQ(ERANGE, answer_with_bytes(self, most + sizeof(uint64_t)));
	EXPECT_EQ(0, answer_with_bytes(self, most));
	EXPECT_EQ(0, end_unasked(self, child));
	EXPECT_EQ(ENOENT, answer_with_bytes(self, most));
}

TEST_F(keeping, many_wait_and_leave_room_for_other_questions)
{
	pid_t children[PINFOLD_QUESTIONS_MAX + 6], child;
	uint64_t ids[ARRAY_SIZE(children)];
	char name[32];

	for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
		sprintf(name, "work/%zu", i);
		children[i] = start_asking(self, mkdir(name, 0755));
		ids[i] = self->question.record.seq;
	}
	child = start_asking(self, unlink("work/guarded"));
	answer(self, PINFOLD_VERDICT_ALLOW);
	ASSERT_TRUE(asks(self, child));
	EXPECT_EQ(PINFOLD_CAUSE_GUARD, self->question.record.cause);
	for (size_t i = 0; i < ARRAY_SIZE(children); i++) {
		self->question.record.seq = ids[i];
		answer(self, i % 2 ? PINFOLD_VERDICT_ALLOW : PINFOLD_VERDICT_DENY);
		EXPECT_EQ(i % 2 ? 0 : EACCES, pinfold_child_wait(children[i]));
	}
}

static int supervise_and_stop(uint64_t id)
{
	struct pinfold_error error;

	must(pinfold_kernel_supervise(pinfold_link_open(), id, &error));
	return kill(getpid(), SIGSTOP);
}

TEST_F(keeping, new_supervisor_is_asked_again)
{
	pid_t child = start_asking(self, unlink("work/file"));

	supervise(self);
	ASSERT_TRUE(asks(self, child));
	EXPECT_EQ(0, end_after(self, child, PINFOLD_VERDICT_ALLOW));
}

TEST_F(keeping, nothing_changes_without_a_supervisor)
{
	pid_t supervisor = start_in(NULL, USER, supervise_and_stop(self->pen.id)), child;

	await_stop(supervisor);
	child = start_asking(self, unlink("work/file"));
	must(kill(supervisor, SIGKILL));
	EXPECT_EQ(EACCES, pinfold_child_wait(child));
	EXPECT_TRUE(was_unkept(self, PINFOLD_OP_DELETE, PINFOLD_RECORD_UNASKED));

	pinfold_pen_close(&self->pen);
	pinfold_pen_open(&self->pen, KEEPING(MONITOR), 0);
	EXPECT_EQ(EACCES, error_in(&self->pen, USER, truncate("work/file", 0)));
	EXPECT_TRUE(was_unkept(self, PINFOLD_OP_SETATTR, PINFOLD_RECORD_UNASKED));
	EXPECT_EQ(0, error_in(&self->pen, USER, truncate("loose/file", 0)));
	EXPECT_TRUE(pinfold_file_holds("work/file", CONTENT));
}

static int writers(FIXTURE_DATA(keeping) * self, int fd)
{
	return command(writers, self->pen.kernel, self->pen.id, fd);
}

TEST_F(keeping, writers_shows_descriptors_and_mappings)
{
	int handle = must(open("work/file", O_PATH)), fd = must(open("work/file", O_RDWR));
	void *mapping = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fd, 0);
	int reader = must(open("work/file", O_RDONLY));

	ASSERT_NE(MAP_FAILED, mapping);
	EXPECT_EQ(ETXTBSY, writers(self, reader));
	must(close(fd));
	EXPECT_EQ(ETXTBSY, writers(self, reader));
	must(munmap(mapping, 1));
	EXPECT_EQ(0, writers(self, reader));

	must(chown("work/file", 0, 0));
	EXPECT_EQ(0, writers(self, handle));
	must(chown("work/file", USER, USER));
	EXPECT_EQ(EBADF, writers(self, handle));
	EXPECT_EQ(EBADF, writers(self, must(open("work", O_RDONLY))));
	EXPECT_EQ(EBADF, writers(self, -1));
}

int main(int argc, char **argv)
{
	const struct suite suites[] = {
		{ "enforce", TRIALS(routes), .spec = KEEPING(ENFORCE), .run = try_route },
		{ "essential", TRIALS(routes), .spec = KEEPING(ESSENTIAL), .run = try_route },
		{ "monitor", TRIALS(routes), .spec = KEEPING(MONITOR), .run = try_route },
		{ "unkept", TRIALS(routes), .spec = ENFORCING(.more_grants = grants),
		  .run = try_route },
	};

	pinfold_bench_open();
	mount_disk();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
