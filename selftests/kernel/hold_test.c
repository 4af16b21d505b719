// SPDX-License-Identifier: GPL-2.0-only
/* Held files, with the test as the supervisor. */
#include <fcntl.h>
#include <linux/openat2.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "act.h"
#include "harness.h"
#include "kernel/record.h"

#define HOLDING(mode) IN_MODE(mode, .flags = PINFOLD_TABLE_KEEP | PINFOLD_TABLE_HOLD)

FIXTURE(holding)
{
	struct pen pen;
	struct pinfold_batch batch;
	struct pinfold_event question;
	struct pinfold_unfinished unfinished;
	unsigned int asked; /* by the last child */
	const char *reason; /* goes with each answer */
};

FIXTURE_VARIANT(holding)
{
	const char *place;
	bool follows_in_rcu_mode;
};

FIXTURE_VARIANT_ADD(holding, tmpfs){ BENCH, true };
FIXTURE_VARIANT_ADD(holding, ext4){ BENCH "/ext4", true };
FIXTURE_VARIANT_ADD(holding, overlay){ BENCH "/overlay" };

FIXTURE_SETUP(holding)
{
	struct pinfold_error error;

	pinfold_world_enter(variant->place);
	pinfold_world_fill();
	pinfold_pen_open(&self->pen, HOLDING(ENFORCE), 0);
	must(pinfold_kernel_supervise(self->pen.kernel, self->pen.id, &error));
	self->batch = (struct pinfold_batch){};
	self->reason = NULL;
}

/* A held file would keep the module loaded. */
FIXTURE_TEARDOWN(holding)
{
	check(!system("rm -rf work"));
	if (self->pen.id)
		pinfold_pen_close(&self->pen);
}

/* Gives @verdict to each of the child's questions, and returns its errno. */
static int serve(FIXTURE_DATA(holding) * self, pid_t child, enum pinfold_verdict verdict)
{
	siginfo_t ended = {};

	for (self->asked = 0; !ended.si_pid; usleep(1000)) {
		must(waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT));
		check(!command(questions, self->pen.kernel, self->pen.id, &self->batch,
			       &self->unfinished));
		while (pinfold_batch_next(&self->batch, &self->question)) {
			self->asked += self->question.record.cause == PINFOLD_CAUSE_UNKEPT &&
				       self->question.record.detail & PINFOLD_CHANGE_HELD;
			command(answer, self->pen.kernel, self->pen.id, self->question.record.seq,
				verdict, self->reason);
		}
	}
	return pinfold_child_wait(child);
}

#define allowed(self, call) serve(self, start_in(&(self)->pen, USER, call), PINFOLD_VERDICT_ALLOW)
#define refused(self, call) serve(self, start_in(&(self)->pen, USER, call), PINFOLD_VERDICT_DENY)
#define outside(call) error_in(NULL, USER, call)

static int handle_of(const char *path)
{
	return must(open(path, O_PATH | O_NOFOLLOW));
}

static int hold_as(const struct pen *pen, uid_t uid, const char *path)
{
	int handle = handle_of(path), error;

	setfsuid(uid);
	error = command(hold, pen->kernel, pen->id, handle);
	setfsuid(0);
	close(handle);
	return error;
}

static uint64_t holder_of(struct pinfold_kernel *kernel, const char *path)
{
	int handle = handle_of(path);
	uint64_t id;

	check(!command(inspect, kernel, handle, &id));
	close(handle);
	return id;
}

static int release(struct pinfold_kernel *kernel, const char *path)
{
	int handle = handle_of(path), error = command(release, kernel, handle);

	close(handle);
	return error;
}

static int create(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0755);

	return fd < 0 ? -1 : write(fd, "#!/bin/sh\n", 10);
}

static off_t size_of(const char *path)
{
	struct stat file;

	return lstat(path, &file) ? -1 : file.st_size;
}

TEST_F(holding, a_new_file_is_closed_outside_until_it_is_released)
{
	struct pen other;

	EXPECT_EQ(EACCES, refused(self, create("work/tasks")));
	EXPECT_EQ(-1, size_of("work/tasks"));
	ASSERT_EQ(0, allowed(self, create("work/tasks")));
	EXPECT_EQ(10, size_of("work/tasks"));
	EXPECT_EQ(self->pen.id, holder_of(self->pen.kernel, "work/tasks"));

	pinfold_pen_read(&self->pen);
	EXPECT_NE(NULL, pinfold_pen_find(&self->pen, PINFOLD_OP_CREATE, PINFOLD_VERDICT_DENY,
					 PINFOLD_CAUSE_PROTECT));
	EXPECT_EQ(PINFOLD_RECORD_HELD, self->pen.events[self->pen.count - 1].head.flags);

	EXPECT_EQ(0, allowed(self, open("work/tasks", O_RDONLY)));
	EXPECT_EQ(0, close(open("work/tasks", O_RDONLY)));
	EXPECT_EQ(EACCES, outside(open("work/tasks", O_RDONLY)));
	EXPECT_EQ(EACCES, outside(open("work/tasks", O_WRONLY)));
	EXPECT_EQ(EACCES, outside(execl("work/tasks", "tasks", NULL)));
	EXPECT_EQ(EACCES, error_in(NULL, 0, open("work/tasks", O_RDONLY)));
	pinfold_pen_open(&other, ENFORCING(), 0);
	EXPECT_EQ(EACCES, error_in(&other, USER, open("work/tasks", O_RDONLY)));
	EXPECT_EQ(EBUSY, hold_as(&other, USER, "work/tasks"));
	pinfold_pen_close(&other);

	ASSERT_EQ(0, release(self->pen.kernel, "work/tasks"));
	EXPECT_EQ(0, outside(open("work/tasks", O_RDONLY)));
	EXPECT_EQ(0, holder_of(self->pen.kernel, "work/tasks"));
	EXPECT_EQ(ENOENT, release(self->pen.kernel, "work/tasks"));
}

TEST_F(holding, a_link_is_neither_followed_nor_read_outside)
{
	char text[8];

	ASSERT_EQ(0, allowed(self, symlink("dir", "work/lead")));
	EXPECT_STREQ("dir", self->question.text);
	EXPECT_EQ(0, allowed(self, open("work/lead/hook", O_RDONLY)));
	EXPECT_EQ(EACCES, outside(open("work/lead/hook", O_RDONLY)));
	EXPECT_EQ(EACCES, outside(readlink("work/lead", text, sizeof(text))));
	ASSERT_EQ(0, release(self->pen.kernel, "work/lead"));
	EXPECT_EQ(0, outside(open("work/lead/hook", O_RDONLY)));
	EXPECT_EQ(0, outside(readlink("work/lead", text, sizeof(text))));
}

/* Succeeds only if a walk in RCU mode can open @path. A try may fail to update an access time. */
static int open_without_references(const char *path)
{
	struct open_how how = { .flags = O_PATH, .resolve = RESOLVE_CACHED };
	int fd = -1;

	for (int try = 0; try < 10 && fd < 0; try++) {
		usleep(20000);
		close(must(open(path, O_PATH)));
		fd = syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how));
	}
	return fd;
}

/* A mount keeps the link within reach, as it is for a walk that found it just before. */
static int follow_removed_link(bool follows_in_rcu_mode)
{
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(symlink("dir", "work/lead"));
	must(move_mount(must(open_tree(AT_FDCWD, "work/lead",
				       OPEN_TREE_CLONE | AT_SYMLINK_NOFOLLOW)),
			"", AT_FDCWD, "work/file", MOVE_MOUNT_F_EMPTY_PATH));
	check((open_without_references("work/file") >= 0) == follows_in_rcu_mode);
	must(unlink("work/lead"));
	return open_without_references("work/file");
}

TEST_F(holding, a_removed_link_is_followed_only_with_a_reference_that_keeps_its_hold)
{
	EXPECT_EQ(EAGAIN, error_in(NULL, 0, follow_removed_link(variant->follows_in_rcu_mode)));
}

TEST_F(holding, a_yes_changes_only_a_file_that_is_held)
{
	static const char *const paths[] = { "work/kept", "work/guarded" };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		off_t size = size_of(paths[i]);

		EXPECT_EQ(EACCES, allowed(self, open(paths[i], O_WRONLY | O_TRUNC)));
		EXPECT_EQ(EACCES, allowed(self, truncate(paths[i], 0)));
		EXPECT_EQ(EACCES, allowed(self, chmod(paths[i], 0666)));
		EXPECT_EQ(size, size_of(paths[i]));
		ASSERT_EQ(0, hold_as(&self->pen, USER, paths[i]));
		ASSERT_EQ(0, hold_as(&self->pen, USER, paths[i]));
		EXPECT_EQ(EACCES, refused(self, open(paths[i], O_WRONLY | O_TRUNC)));
		EXPECT_EQ(size, size_of(paths[i]));
		EXPECT_EQ(0, allowed(self, open(paths[i], O_WRONLY | O_TRUNC)));
		EXPECT_EQ(0, size_of(paths[i]));
	}
}

TEST_F(holding, a_rename_needs_a_held_source)
{
	EXPECT_EQ(EACCES, allowed(self, rename("work/file", "work/tasks")));
	EXPECT_EQ(1, self->asked);
	ASSERT_EQ(0, hold_as(&self->pen, USER, "work/file"));
	EXPECT_EQ(EACCES, allowed(self, link("work/file", "work/tasks")));
	EXPECT_EQ(EACCES, allowed(self, link("work/file", "work/second")));
	EXPECT_EQ(EACCES, allowed(self, renameat2(AT_FDCWD, "work/file", AT_FDCWD, "work/kept",
						  RENAME_EXCHANGE)));
	EXPECT_EQ(0, self->asked);
	EXPECT_EQ(0, allowed(self, rename("work/file", "work/guarded")));
	EXPECT_EQ(1, self->asked);
	EXPECT_EQ(EACCES, outside(open("work/guarded", O_RDONLY)));
	EXPECT_EQ(0, allowed(self, unlink("work/guarded")));
	EXPECT_EQ(1, self->asked);
}

TEST_F(holding, other_causes_are_not_asked_about)
{
	ASSERT_EQ(0, hold_as(&self->pen, USER, "work/kept"));
	EXPECT_EQ(EACCES, allowed(self, rename("work/kept", "docs/new")));
	EXPECT_EQ(EACCES, allowed(self, rename("work/kept", "work/secret")));
	EXPECT_EQ(EACCES, allowed(self, open("work/fixed", O_WRONLY)));
	EXPECT_EQ(EACCES, allowed(self, mkfifo("work/tasks", 0644)));
	EXPECT_EQ(EACCES, allowed(self, rename("work/repo", "work/moved")));
	EXPECT_EQ(-1, size_of("docs/new"));
	EXPECT_EQ(-1, size_of("work/tasks"));
	EXPECT_EQ(-1, size_of("work/moved"));

	/* Without KEEP nobody would be asked. */
	pinfold_pen_swap(&self->pen, ENFORCING(.flags = PINFOLD_TABLE_HOLD));
	EXPECT_EQ(EACCES, allowed(self, unlink("work/kept")));
	EXPECT_NE(-1, size_of("work/kept"));
}

TEST_F(holding, folders_and_deletions_need_only_a_yes)
{
	EXPECT_EQ(EACCES, refused(self, mkdir("work/hooks/more", 0755)));
	EXPECT_EQ(0, allowed(self, mkdir("work/hooks/more", 0755)));
	EXPECT_EQ(0, allowed(self, chmod("work/hooks/more", 0700)));
	EXPECT_EQ(EACCES, refused(self, unlink("work/kept")));
	EXPECT_EQ(0, allowed(self, unlink("work/kept")));
	EXPECT_EQ(-1, size_of("work/kept"));

	/* A held file could be in any folder. */
	EXPECT_EQ(EACCES, refused(self, rename("work/dir", "work/moved")));
	EXPECT_EQ(0, allowed(self, rename("work/dir", "work/moved")));
}

TEST_F(holding, a_deleted_file_stays_closed_to_whoever_had_looked_it_up)
{
	char path[32];
	int handle;

	ASSERT_EQ(0, allowed(self, create("work/tasks")));
	handle = handle_of("work/tasks");
	must(unlink("work/tasks"));
	sprintf(path, "/proc/self/fd/%d", handle);
	EXPECT_EQ(EACCES, outside(open(path, O_RDONLY)));
	close(handle);
}

static int inspect_and_open(const char *path)
{
	return holder_of(pinfold_link_open(), path) ? open(path, O_RDONLY) : 0;
}

static int release_afresh(const char *path)
{
	errno = release(pinfold_link_open(), path);
	return errno ? -1 : 0;
}

static int take_over(uint64_t id)
{
	return pinfold_kernel_supervise(pinfold_link_open(), id, &(struct pinfold_error){});
}

TEST_F(holding, a_hold_outlasts_its_supervisor_and_its_label)
{
	ASSERT_EQ(0, allowed(self, create("work/tasks")));
	EXPECT_EQ(EACCES, outside(inspect_and_open("work/tasks")));
	ASSERT_EQ(0, outside(take_over(self->pen.id)));
	EXPECT_EQ(EACCES, error_in(&self->pen, USER, unlink("work/tasks")));
	pinfold_pen_close(&self->pen);
	self->pen.id = 0;

	EXPECT_EQ(EACCES, outside(open("work/tasks", O_RDONLY)));
	EXPECT_EQ(EPERM, error_in(NULL, USER + 1, release_afresh("work/tasks")));
	EXPECT_EQ(0, outside(inspect_and_open("work/tasks")));
	EXPECT_EQ(EACCES, outside(open("work/tasks", O_RDONLY)));
	EXPECT_EQ(0, outside(release_afresh("work/tasks")));
	EXPECT_EQ(0, outside(open("work/tasks", O_RDONLY)));
}

TEST_F(holding, only_the_owner_of_a_file_can_have_it_held)
{
	EXPECT_EQ(EBADF, hold_as(&self->pen, USER + 1, "work/file"));
	EXPECT_EQ(EBADF, hold_as(&self->pen, USER, "work/dir"));
	EXPECT_EQ(EBADF, hold_as(&self->pen, 0, "/proc/version"));
	EXPECT_EQ(EBADF, command(hold, self->pen.kernel, self->pen.id, -1));
	EXPECT_EQ(EBADF, command(release, self->pen.kernel, -1));
	EXPECT_EQ(0, outside(open("work/file", O_RDONLY)));
}

TEST_F(holding, monitor_mode_holds_nothing)
{
	pinfold_pen_swap(&self->pen, HOLDING(MONITOR));
	EXPECT_EQ(0, allowed(self, create("work/tasks")));
	EXPECT_EQ(0, outside(open("work/tasks", O_RDONLY)));
	self->reason = "it would be refused";
	EXPECT_EQ(0, allowed(self, truncate("work/tasks", 1)));
	EXPECT_EQ(EACCES, refused(self, unlink("work/tasks")));
	EXPECT_EQ(1, size_of("work/tasks"));

	pinfold_pen_read(&self->pen);
	EXPECT_NE(NULL, pinfold_pen_find(&self->pen, PINFOLD_OP_CREATE, PINFOLD_VERDICT_ALLOW,
					 PINFOLD_CAUSE_NONE));
	EXPECT_NE(NULL, pinfold_pen_find(&self->pen, PINFOLD_OP_SETATTR, PINFOLD_VERDICT_WOULD_DENY,
					 PINFOLD_CAUSE_PROTECT));
	EXPECT_NE(NULL, pinfold_pen_find(&self->pen, PINFOLD_OP_DELETE, PINFOLD_VERDICT_DENY,
					 PINFOLD_CAUSE_UNKEPT));

	ASSERT_EQ(0, outside(take_over(self->pen.id)));
	EXPECT_EQ(0, error_in(&self->pen, USER, unlink("work/tasks")));
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	pinfold_bench_shell(
		"truncate -s 16M ext4.img && mkdir ext4 overlay && mkfs.ext4 -q ext4.img &&\n"
		"mount -o loop ext4.img ext4 && mkdir ext4/lower ext4/upper ext4/work &&\n"
		"mount -t overlay -o lowerdir=ext4/lower,upperdir=ext4/upper,workdir=ext4/work \\\n"
		"none overlay");
	return run_suites(NULL, 0, argc, argv);
}
