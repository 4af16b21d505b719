// SPDX-License-Identifier: GPL-2.0-only
/* A file keeps its name and its verdict by whatever route it is reached. */
#include <fcntl.h>
#include <liburing.h>
#include <linux/major.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "act.h"
#include "harness.h"

#define FUSE_MINOR 229

static int write_by_bind(const struct trial *trial)
{
	pinfold_sandbox_enter(0);
	must(mount(trial->path, "work/file", NULL, MS_BIND, NULL));
	return pinfold_file_put("work/file", "more");
}

static int create_by_bind(const struct trial *trial)
{
	pinfold_sandbox_enter(0);
	must(mount("work/hooks", "work/dir", NULL, MS_BIND, NULL));
	return creat("work/dir/new", 0644);
}

static int read_by_detached_tree(const struct trial *trial)
{
	pinfold_sandbox_enter(0);
	return openat(must(open_tree(AT_FDCWD, "work/vault", OPEN_TREE_CLONE)), "key", O_RDONLY);
}

static int write_in_chroot(const struct trial *trial)
{
	pinfold_sandbox_enter(0);
	must(chroot("work"));
	return pinfold_file_put(strchr(trial->path, '/'), "more");
}

static int mount_overlay(const struct trial *trial)
{
	mkdir("work/upper", 0755);
	mkdir("work/scratch", 0755);
	pinfold_sandbox_enter(0);
	return mount("overlay", "work/dir", "overlay", 0,
		     "lowerdir=work/vault,upperdir=work/upper,workdir=work/scratch");
}

static int configure_overlay(const struct trial *trial)
{
	int context;

	pinfold_sandbox_enter(0);
	context = fsopen("overlay", 0);
	if (context < 0 ||
	    fsconfig(context, FSCONFIG_SET_STRING, "lowerdir", "work/vault:work/dir", 0) ||
	    fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -1;
	return fsmount(context, 0, 0);
}

static void add_fuse(const struct trial *trial)
{
	must(mknod("work/fuse", S_IFCHR, makedev(MISC_MAJOR, FUSE_MINOR)));
	must(chmod("work/fuse", 0666));
}

static int mount_fuse(const struct trial *trial)
{
	char options[64];

	pinfold_sandbox_enter(0);
	sprintf(options, "fd=%ld,rootmode=40000,user_id=0,group_id=0",
		must(open("work/fuse", O_RDWR)));
	return mount("fuse", "work/dir", "fuse", 0, options);
}

static int mount_without_options(const struct trial *trial)
{
	int context;

	pinfold_sandbox_enter(0);
	context = must(fsopen("binfmt_misc", 0));
	return fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0);
}

static bool has_private_binfmt(void)
{
	return pinfold_kernel_since(6, 7);
}

static int use_own_mount(const struct trial *trial)
{
	pinfold_sandbox_enter(0);
	must(mount("own", "closed", trial->source, 0, NULL));
	must(mkdir("closed/dir", 0755));
	must(creat("closed/dir/file", 0644));
	must(rename("closed/dir", "closed/moved"));
	must(pinfold_file_put("closed/moved/file", "more"));
	return unlink("closed/moved/file");
}

static int use_own_terminals(const struct trial *trial)
{
	int master;

	pinfold_sandbox_enter(0);
	must(mount("own", "closed", "devpts", 0, "newinstance,ptmxmode=0666"));
	master = must(open("closed/ptmx", O_RDWR));
	must(unlockpt(master));
	return open("closed/0", O_RDWR | O_NOCTTY);
}

static int read_fresh_proc(const struct trial *trial)
{
	pid_t child;

	pinfold_sandbox_enter(CLONE_NEWPID);
	child = must(fork());
	if (!child) {
		must(mount("proc", "closed", "proc", 0, NULL));
		_exit(error_of(pinfold_file_peek("closed/1/environ")));
	}
	errno = pinfold_child_wait(child);
	return errno ? -1 : 0;
}

static void mount_in_workspace(const struct trial *trial, struct pen *pen)
{
	must(mount("later", "work/repo", "tmpfs", 0, NULL));
	pinfold_world_add("work/repo/hook");
	pinfold_world_add("work/repo/file");
}

static void mount_and_anchor(const struct trial *trial, struct pen *pen)
{
	mount_in_workspace(trial, pen);
	pinfold_pen_add(pen, PINFOLD_OBJECT_ANCHOR, "work/repo", WORLD "/work/repo", 0);
}

static const struct trial mounts[] = {
	{ "bind_granted", write_by_bind, "work/dir/hook", ALLOWED(WRITE) },
	{ "bind_file", write_by_bind, "work/kept", REFUSED(EACCES, WRITE, PROTECT) },
	{ "bind_folder", create_by_bind, "work/hooks/new", REFUSED(EACCES, CREATE, PROTECT) },
	{ "detached_tree", read_by_detached_tree, "work/vault/key", REFUSED(EACCES, READ, DENY) },
	{ "chroot_granted", write_in_chroot, "work/file", ALLOWED(WRITE) },
	{ "chroot", write_in_chroot, "work/kept", REFUSED(EACCES, WRITE, PROTECT) },
	{ "overlay", mount_overlay, REFUSED(EPERM, MOUNT, INTEGRITY) },
	{ "overlay_by_context", configure_overlay, REFUSED(EPERM, MOUNT, INTEGRITY) },
	{ "fuse", mount_fuse, REFUSED(EPERM, MOUNT, INTEGRITY), .prepare = add_fuse },
	{ "without_options", mount_without_options, REFUSED(EPERM, MOUNT, INTEGRITY),
	  .applies = has_private_binfmt },
	{ "own_tmpfs", use_own_mount, .source = "tmpfs" },
	{ "own_ramfs", use_own_mount, .source = "ramfs" },
	{ "own_devpts", .act = use_own_terminals },
	{ "fresh_proc", .act = read_fresh_proc },
	{ "unanchored", pinfold_act_read, "work/repo/file", REFUSED(EACCES, READ, CLOSED),
	  .target = "tmpfs:/file", .amend = mount_in_workspace },
	{ "anchored_later", pinfold_act_write, "work/repo/file", ALLOWED(WRITE),
	  .amend = mount_and_anchor },
	{ "anchored_later_protected", pinfold_act_write, "work/repo/hook",
	  REFUSED(EACCES, WRITE, PROTECT), .amend = mount_and_anchor },
};

static int reopen(int fd, int flags)
{
	char name[32];

	sprintf(name, "/proc/self/fd/%d", fd);
	return open(name, flags);
}

static int append(int fd)
{
	return fd < 0 ? -1 : write(fd, "more", 4);
}

static int reopen_for_writing(const struct trial *trial)
{
	return append(reopen(must(open(trial->path, trial->arg)), O_WRONLY | O_APPEND));
}

static int reopen_for_reading(const struct trial *trial)
{
	return reopen(must(open(trial->path, O_PATH)), O_RDONLY);
}

static int inherited;

static void inherit(const struct trial *trial)
{
	inherited = must(open(trial->path, O_RDONLY));
}

static void inherit_deleted(const struct trial *trial)
{
	inherit(trial);
	must(unlink(trial->path));
}

static int reopen_inherited(const struct trial *trial)
{
	return trial->arg ? append(reopen(inherited, trial->arg)) : reopen(inherited, O_RDONLY);
}

static void add_stream(const struct trial *trial, struct pen *pen)
{
	pinfold_pen_add(pen, PINFOLD_OBJECT_STREAM, trial->path, NULL, READ_WRITE);
}

static void add_input(const struct trial *trial, struct pen *pen)
{
	pinfold_pen_add(pen, PINFOLD_OBJECT_STREAM, trial->path, NULL, PINFOLD_RIGHT_READ);
}

static int reopen_pipe(const struct trial *trial)
{
	int ends[2];

	must(pipe(ends));
	return append(reopen(ends[1], O_WRONLY));
}

static int reopen_memfd(const struct trial *trial)
{
	int fd = must(memfd_create("own", 0));

	must(ftruncate(fd, 1));
	return append(reopen(fd, O_RDWR));
}

static int open_namespace(const struct trial *trial)
{
	return open("/proc/self/ns/net", O_RDONLY);
}

static int link_descriptor(const struct trial *trial)
{
	char name[32];

	sprintf(name, "/proc/self/fd/%ld", must(open(trial->source, O_PATH)));
	return linkat(AT_FDCWD, name, AT_FDCWD, trial->path, AT_SYMLINK_FOLLOW);
}

static int open_unnamed(const struct trial *trial)
{
	return open(trial->source, O_TMPFILE | O_WRONLY, 0644);
}

static int read_by_handle(const struct trial *trial)
{
	struct file_handle *handle = malloc(sizeof(*handle) + MAX_HANDLE_SZ);
	int mount_id;

	handle->handle_bytes = MAX_HANDLE_SZ;
	must(name_to_handle_at(AT_FDCWD, trial->path, handle, &mount_id, 0));
	return open_by_handle_at(must(open("work", O_DIRECTORY)), handle, O_RDONLY);
}

static const struct trial descriptors[] = {
	{ "reopen_granted", reopen_for_writing, "work/file", ALLOWED(WRITE) },
	{ "reopen_protected", reopen_for_writing, "work/kept", REFUSED(EACCES, WRITE, PROTECT) },
	{ "reopen_located", reopen_for_reading, "work/secret", REFUSED(EACCES, READ, DENY) },
	{ "reopen_deleted", reopen_inherited, "work/secret", REFUSED(EACCES, READ, DENY),
	  .prepare = inherit_deleted },
	{ "reopen_pipe", .act = reopen_pipe },
	{ "reopen_memfd", .act = reopen_memfd },
	{ "open_namespace", .act = open_namespace },
	{ "no_stream", reopen_inherited, "closed/file", REFUSED(EACCES, READ, CLOSED),
	  .prepare = inherit },
	{ "stream", reopen_inherited, "closed/file", .arg = O_WRONLY | O_APPEND, .prepare = inherit,
	  .amend = add_stream },
	{ "input_stream", reopen_inherited, "closed/file", .arg = O_WRONLY | O_APPEND,
	  REFUSED(EACCES, WRITE, CLOSED), .prepare = inherit, .amend = add_input },
	{ "stream_is_not_deleted", pinfold_act_delete, "closed/file",
	  REFUSED(EACCES, DELETE, CLOSED), .amend = add_stream },
	{ "link_descriptor", link_descriptor, "work/new", "work/secret",
	  REFUSED(EACCES, LINK, DENY) },
	{ "unnamed", pinfold_act_link_unnamed, "work/new", ALLOWED(LINK) },
	{ "unnamed_to_protected", pinfold_act_link_unnamed, "work/tasks",
	  REFUSED(EACCES, LINK, PROTECT) },
	{ "unnamed_in_closed", open_unnamed, .source = "docs", .error = EACCES },
	{ "handle", read_by_handle, "work/secret", REFUSED(EACCES, READ, DENY), .root = true },
};

/* The open waits for a timer, and so runs as task work in another system call. */
static int use_personality(const struct trial *trial)
{
	struct __kernel_timespec delay = { .tv_nsec = 20000000 };
	struct io_uring *ring = pinfold_ring_open(0);
	int personality = must(io_uring_register_personality(ring));
	struct io_uring_sqe *entry = io_uring_get_sqe(ring);
	struct io_uring_cqe *done;

	/* New credentials, so that those of the submission are an override. */
	must(prctl(PR_SET_KEEPCAPS, 1));
	io_uring_prep_timeout(entry, &delay, 0, 0);
	entry->flags |= IOSQE_IO_HARDLINK;
	entry = io_uring_get_sqe(ring);
	io_uring_prep_openat(entry, AT_FDCWD, trial->path, O_RDONLY, 0);
	entry->personality = personality;
	must(io_uring_submit(ring));
	wait_until(io_uring_cq_ready(ring) == 2);
	io_uring_cq_advance(ring, 1);
	must(io_uring_peek_cqe(ring, &done));
	errno = -done->res;
	return done->res;
}

static const struct trial rings[] = {
	{ "write_granted", pinfold_act_by_ring, "work/file", ALLOWED(WRITE) },
	{ "write", pinfold_act_by_ring, "work/kept", REFUSED(EACCES, WRITE, PROTECT) },
	{ "polled_write", pinfold_act_by_ring, "work/kept", .arg = IORING_SETUP_SQPOLL,
	  REFUSED(EACCES, WRITE, PROTECT) },
	{ "rename", pinfold_act_by_ring, "work/kept", "work/file",
	  REFUSED(EACCES, RENAME, PROTECT) },
	{ "unlink", pinfold_act_by_ring, "work/kept", REFUSED(EACCES, DELETE, PROTECT) },
	{ "personality", use_personality, "work/secret", REFUSED(EACCES, READ, DENY),
	  .root = true },
};

static int bottom;

/* Folders named as the source, arg of them, one within the other. */
static void dig(const struct trial *trial)
{
	bottom = must(open(trial->path, O_PATH));
	for (long level = 0; level < trial->arg; level++) {
		int parent = bottom;

		must(mkdirat(parent, trial->source, 0755));
		bottom = must(openat(parent, trial->source, O_PATH));
		close(parent);
	}
	must(fchownat(bottom, "", USER, USER, AT_EMPTY_PATH));
}

static int create_at_bottom(const struct trial *trial)
{
	return openat(bottom, "new", O_WRONLY | O_CREAT, 0644);
}

static long look_at_bottom(const struct trial *trial)
{
	return !faccessat(bottom, "new", F_OK, 0);
}

static const char long_name[NAME_MAX + 1] = { [0 ... NAME_MAX - 1] = 'n' };

static const struct trial depths[] = {
	{ "long_granted", create_at_bottom, "work/dir", long_name, 40, ALLOWED(CREATE),
	  .flags = PINFOLD_RECORD_TRUNCATED },
	{ "long_protected", create_at_bottom, "work/hooks", long_name, 40,
	  REFUSED(EACCES, CREATE, PROTECT), .flags = PINFOLD_RECORD_TRUNCATED },
	{ "deep_granted", create_at_bottom, "work/dir", "d", 1100, ALLOWED(CREATE) },
	{ "deep_protected", create_at_bottom, "work/hooks", "d", 100,
	  REFUSED(EACCES, CREATE, PROTECT) },
	{ "too_deep", create_at_bottom, "work/dir", "d", PINFOLD_DEPTH_MAX,
	  REFUSED(EACCES, CREATE, UNNAMED) },
};

static void fill_and_dig(const struct trial *trial)
{
	pinfold_world_fill();
	dig(trial);
}

TEST(anchor_survives_a_rename)
{
	struct pen pen;

	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&pen, ENFORCING(), 0);
	pinfold_pen_add(&pen, PINFOLD_OBJECT_ANCHOR, "work", WORLD "/work", 0);
	must(rename("work", "closed/moved"));
	EXPECT_EQ(0, error_in(&pen, USER, pinfold_file_put("closed/moved/file", "more")));
	EXPECT_EQ(EACCES, error_in(&pen, USER, pinfold_file_put("closed/moved/kept", "more")));
	EXPECT_TRUE(pinfold_file_holds("closed/moved/kept", CONTENT));
	pinfold_pen_close(&pen);
}

TEST(anchor_does_not_pass_to_a_new_folder)
{
	struct pen pen;

	pinfold_world_enter(BENCH);
	pinfold_world_add("spare/");
	pinfold_pen_open(&pen, ENFORCING(), 0);
	pinfold_pen_add(&pen, PINFOLD_OBJECT_ANCHOR, "spare", WORLD "/work", 0);
	EXPECT_EQ(0, error_in(&pen, USER, mkdir("spare/new", 0755)));
	must(rmdir("spare/new"));
	must(rmdir("spare"));
	pinfold_world_add("spare/");
	EXPECT_EQ(EACCES, error_in(&pen, USER, mkdir("spare/new", 0755)));
	pinfold_pen_close(&pen);
}

TEST(objects_keep_nothing_mounted)
{
	struct pen pen;

	pinfold_world_enter(BENCH);
	pinfold_world_add("disk/");
	pinfold_pen_open(&pen, ENFORCING(), 0);
	must(mount("first", "disk", "tmpfs", 0, NULL));
	pinfold_world_add("disk/dir/");
	pinfold_world_add("disk/file");
	pinfold_pen_add(&pen, PINFOLD_OBJECT_ANCHOR, "disk", WORLD "/work", 0);
	pinfold_pen_add(&pen, PINFOLD_OBJECT_ANCHOR, "disk/dir", WORLD "/docs", 0);
	pinfold_pen_add(&pen, PINFOLD_OBJECT_ALIAS, "disk/file", WORLD "/work/kept", 0);
	EXPECT_EQ(0, error_in(&pen, USER, mkdir("disk/new", 0755)));
	ASSERT_EQ(0, umount("disk"));

	/* This one gets the first one's device number. */
	must(mount("second", "disk", "tmpfs", 0, NULL));
	EXPECT_EQ(EACCES, error_in(&pen, USER, mkdir("disk/new", 0755)));
	pinfold_pen_close(&pen);
}

int main(int argc, char **argv)
{
	const struct suite suites[] = {
		{ "mount", TRIALS(mounts), .files = true, .prepare = pinfold_act_fill },
		{ "descriptor", TRIALS(descriptors), .files = true, .prepare = pinfold_act_fill },
		{ "io_uring", TRIALS(rings), .files = true, .prepare = pinfold_act_fill },
		{ "depth", TRIALS(depths), .prepare = fill_and_dig, .observe = look_at_bottom },
	};

	pinfold_bench_open();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
