// SPDX-License-Identifier: GPL-2.0-only
/* Denied programs, closed lists of programs, and set-uid bits. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "act.h"
#include "harness.h"

#define LISTED	"/usr/bin/true"
#ifdef __aarch64__
#define LINKER "/usr/lib/aarch64-linux-gnu/ld-linux-aarch64.so.1"
#define LIBRARY "/usr/lib/aarch64-linux-gnu/libdl.so.2"
#else
#define LINKER "/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"
#define LIBRARY "/usr/lib/x86_64-linux-gnu/libdl.so.2"
#endif

/* What the dynamic linker exits with when it can't load a program. */
#define NOT_LOADED 127

static void copy(const char *from, int to)
{
	must(sendfile(to, must(open(from, O_RDONLY)), NULL, 1 << 20));
}

static void install(const char *from, const char *path, mode_t mode)
{
	int fd = must(creat(path, 0600));

	copy(from, fd);
	must(fchmod(fd, mode));
	close(fd);
}

static void add_program(const struct trial *trial)
{
	unlink(trial->path);
	install(LISTED, trial->path, 0755);
}

static void add_unreadable_program(const struct trial *trial)
{
	unlink(trial->path);
	install(LISTED, trial->path, 0711);
}

static void add_library(const struct trial *trial)
{
	install(LIBRARY, trial->path, 0644);
}

static void add_script(const struct trial *trial)
{
	int fd = must(creat(trial->path, 0755));

	install(LISTED, trial->target, 0755);
	dprintf(fd, "#!%s\n", trial->target);
	close(fd);
}

static int run(const struct trial *trial)
{
	return execl(trial->path, "program", NULL);
}

static int run_descriptor(const struct trial *trial)
{
	return fexecve(must(open(trial->path, O_PATH)), (char *[]){ "program", NULL }, environ);
}

static int run_by_linker(const struct trial *trial)
{
	return execl(LINKER, LINKER, trial->path, NULL);
}

static int copy_to_memory(void)
{
	int fd = must(memfd_create("copy", 0));

	copy(LISTED, fd);
	return fd;
}

static int run_from_memory(const struct trial *trial)
{
	return fexecve(copy_to_memory(), (char *[]){ "program", NULL }, environ);
}

static int run_from_own_mount(const struct trial *trial)
{
	pinfold_sandbox_enter(0);
	must(mount("own", "work/dir", "tmpfs", 0, NULL));
	install(LISTED, "work/dir/program", 0755);
	return execl("work/dir/program", "program", NULL);
}

static int run_on_socket(const struct trial *trial)
{
	must(dup2(must(socket(AF_INET, SOCK_STREAM, 0)), STDIN_FILENO));
	return run(trial);
}

static int preload(const struct trial *trial)
{
	char option[64], loaded[1024] = "";
	int ends[2];
	pid_t child;

	/* The linker carries on without a library that it can't load, and says so. */
	sprintf(option, "LD_PRELOAD=%s", trial->path);
	must(pipe(ends));
	child = must(fork());
	if (!child) {
		must(dup2(ends[1], STDERR_FILENO));
		must(execle(LISTED, "true", NULL, (char *[]){ option, NULL }));
	}
	close(ends[1]);
	check(!pinfold_child_wait(child));
	must(read(ends[0], loaded, sizeof(loaded) - 1));
	errno = EACCES;
	return strstr(loaded, "cannot be preloaded") ? -1 : 0;
}

static int map(int fd, int protection, int flags)
{
	return mmap(NULL, 4096, protection, MAP_PRIVATE | flags, fd, 0) == MAP_FAILED ? -1 : 0;
}

static int map_file(const struct trial *trial)
{
	return map(must(open(trial->path, O_RDONLY)), trial->arg, 0);
}

static int map_memfd(const struct trial *trial)
{
	return map(copy_to_memory(), PROT_EXEC, 0);
}

static int map_anonymous(const struct trial *trial)
{
	return map(-1, PROT_WRITE | PROT_EXEC, MAP_ANONYMOUS);
}

static int map_by_personality(const struct trial *trial)
{
	must(personality(READ_IMPLIES_EXEC));
	return map(must(open(trial->path, O_RDONLY)), PROT_READ, 0);
}

static int map_then_protect(const struct trial *trial)
{
	void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, must(open(trial->path, O_RDONLY)), 0);

	check(page != MAP_FAILED);
	return mprotect(page, 4096, PROT_READ | PROT_EXEC);
}

static const struct trial unlisted[] = {
	{ "readable", run, "docs/program", ALLOWED(EXEC), .prepare = add_program },
	{ "from_memory", run_from_memory, ALLOWED(EXEC) },
	{ "closed", run, "closed/program", REFUSED(EACCES, EXEC, CLOSED), .prepare = add_program },
	{ "denied", run, "work/secret", REFUSED(EACCES, EXEC, DENY), .prepare = add_program },
	{ "denied_and_unreadable", run, "work/secret", REFUSED(EACCES, EXEC, DENY),
	  .prepare = add_unreadable_program },
	{ "denied_by_descriptor", run_descriptor, "work/secret", REFUSED(EACCES, EXEC, DENY),
	  .prepare = add_program },
	{ "denied_by_linker", run_by_linker, "work/secret", REFUSED(NOT_LOADED, READ, DENY),
	  .prepare = add_program },
	{ "denied_interpreter", run, "work/script", REFUSED(EACCES, EXEC, DENY),
	  .target = "work/secret", .prepare = add_script },
	{ "on_a_socket", run_on_socket, LISTED, ALLOWED(EXEC),
	  .flags = PINFOLD_RECORD_SOCKET_STDIO },
};

static const struct grant list[] = {
	{ LISTED, PINFOLD_RIGHT_EXEC | PINFOLD_RIGHT_MAP },
	{ "/usr/lib/*", PINFOLD_RIGHT_MAP },
	{ WORLD "/docs/script", PINFOLD_RIGHT_EXEC | PINFOLD_RIGHT_MAP },
	{},
};

static const struct trial listed[] = {
	{ "listed", run, LISTED, ALLOWED(EXEC) },
	{ "copy", run, "work/program", REFUSED(EACCES, EXEC, UNLISTED), .prepare = add_program },
	{ "interpreter", run, "docs/script", REFUSED(EACCES, EXEC, UNLISTED),
	  .target = "work/program", .prepare = add_script },
	{ "linker", run_by_linker, "work/program", REFUSED(EACCES, EXEC, UNLISTED),
	  .target = LINKER, .prepare = add_program },
	{ "memfd", run_from_memory, REFUSED(EACCES, EXEC, UNLISTED) },
	{ "own_mount", run_from_own_mount, REFUSED(EACCES, EXEC, UNLISTED) },
	{ "preload", preload, "work/library.so", REFUSED(EACCES, MAP, UNLISTED),
	  .prepare = add_library },
	{ "map_library", map_file, LIBRARY, .arg = PROT_EXEC },
	{ "map_data", map_file, "work/file", .arg = PROT_READ },
	{ "map_anonymous", .act = map_anonymous },
	{ "map_code", map_file, "work/file", .arg = PROT_EXEC, REFUSED(EACCES, MAP, UNLISTED) },
	{ "map_memfd", map_memfd, REFUSED(EACCES, MAP, UNLISTED) },
	{ "map_by_personality", map_by_personality, "work/file", REFUSED(EACCES, MAP, UNLISTED) },
	{ "mprotect", map_then_protect, "work/file", REFUSED(EACCES, MAP, UNLISTED) },
};

static int print_identity(const char *option)
{
	must(dup2(must(open("work/file", O_WRONLY | O_TRUNC)), STDOUT_FILENO));
	return execl("docs/id", "id", option, NULL);
}

static int print_capabilities(void)
{
	must(dup2(must(open("work/file", O_WRONLY | O_TRUNC)), STDOUT_FILENO));
	return execl("docs/grep", "grep", "CapPrm", "/proc/self/status", NULL);
}

TEST(file_capabilities_are_ignored)
{
	struct vfs_cap_data granted = { VFS_CAP_REVISION_2, { { .permitted = 1 << CAP_SETUID } } };
	struct pen pen;

	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	install("/usr/bin/grep", "docs/grep", 0755);
	must(setxattr("docs/grep", "security.capability", &granted, sizeof(granted), 0));
	pinfold_pen_open(&pen, IN_MODE(MONITOR), 0);
	ASSERT_EQ(0, error_in(NULL, USER, print_capabilities()));
	EXPECT_TRUE(pinfold_file_holds("work/file", "CapPrm:\t0000000000000080\n"));
	ASSERT_EQ(0, error_in(&pen, USER, print_capabilities()));
	EXPECT_TRUE(pinfold_file_holds("work/file", "CapPrm:\t0000000000000000\n"));
	pinfold_pen_close(&pen);
}

TEST(set_id_bits_are_ignored)
{
	struct pen pen;

	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	install("/usr/bin/id", "docs/id", 06755);
	pinfold_pen_open(&pen, IN_MODE(MONITOR), 0);
	for (int group = 0; group < 2; group++) {
		ASSERT_EQ(0, error_in(NULL, USER, print_identity(group ? "-g" : "-u")));
		EXPECT_TRUE(pinfold_file_holds("work/file", "0\n"));
		ASSERT_EQ(0, error_in(&pen, USER, print_identity(group ? "-g" : "-u")));
		EXPECT_TRUE(pinfold_file_holds("work/file", "1000\n"));
	}
	pinfold_pen_close(&pen);
}

int main(int argc, char **argv)
{
	const struct suite suites[] = {
		{ "exec", TRIALS(unlisted), .files = true, .prepare = pinfold_act_fill },
		{ "exec_list", TRIALS(listed), .files = true, .prepare = pinfold_act_fill,
		  .spec = ENFORCING(.more_grants = list, .flags = PINFOLD_TABLE_EXEC_LIST) },
	};

	pinfold_bench_open();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
