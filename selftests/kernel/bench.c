// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "pen.h"

const struct grant pinfold_world_grants[] = {
	{ "/", PINFOLD_RIGHT_READ },
	{ "/usr/*", PINFOLD_RIGHT_READ },
	{ "/etc/*", PINFOLD_RIGHT_READ },
	{ "/proc/*", PINFOLD_RIGHT_READ },
	{ "/sys/*", PINFOLD_RIGHT_READ },
	{ "/w/", PINFOLD_RIGHT_READ },
	{ "/w/docs/*", PINFOLD_RIGHT_READ },
	{ "/w/work/*", READ_WRITE },
	{ "/w/work/kept", PINFOLD_RIGHT_PROTECT },
	{ "/w/work/tasks", PINFOLD_RIGHT_PROTECT },
	{ "/w/work/secret", PINFOLD_RIGHT_DENY },
	{ "/w/work/fixed", PINFOLD_RIGHT_FIXED },
	{ "/w/work/hidden", PINFOLD_RIGHT_HIDDEN },
	{ "/w/work/watched", PINFOLD_RIGHT_WATCH },
	{ "/w/work/guarded", PINFOLD_RIGHT_GUARD },
	{ "/w/work/vault/*", PINFOLD_RIGHT_DENY },
	{ "/w/work/hooks/*", PINFOLD_RIGHT_PROTECT },
	{ "/w/work/repo", PINFOLD_RIGHT_LEAD },
	{ "/w/work/repo/hook", PINFOLD_RIGHT_PROTECT },
	{ "/w/work/pinned", PINFOLD_RIGHT_PINNED },
	{ "/w/work/lead", PINFOLD_RIGHT_LEAD },
	{ "/w/work/lead/hook", PINFOLD_RIGHT_PROTECT },
	{},
};

static bool daemon_was_running;

void pinfold_bench_shell(const char *format, ...)
{
	va_list arguments;
	char *command;

	va_start(arguments, format);
	must(vasprintf(&command, format, arguments));
	va_end(arguments);
	if (system(command))
		give_up("failed: %s", command);
	free(command);
}

bool pinfold_kernel_since(int major, int minor)
{
	struct utsname system;
	int found[2];

	must(uname(&system));
	check(sscanf(system.release, "%d.%d", &found[0], &found[1]) == 2);
	return found[0] > major || (found[0] == major && found[1] >= minor);
}

static void close_bench(void)
{
	pinfold_pens_sweep();
	if (daemon_was_running)
		pinfold_bench_shell("systemctl start pinfoldd");
}

void pinfold_bench_open(void)
{
	if (geteuid() || access("/sys/module/pinfold", F_OK))
		give_up("these tests run as root in the lab's guest: make test");
	check(!mkdir(CGROUPS, 0755) || errno == EEXIST);
	check(!atexit(close_bench));

	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("bench", BENCH, "tmpfs", 0, "mode=755"));
	must(chdir(BENCH));
	umask(022);
}

void pinfold_bench_stop_daemon(void)
{
	daemon_was_running = !access("/sys/fs/cgroup/system.slice/pinfoldd.service", F_OK);
	if (daemon_was_running)
		pinfold_bench_shell("systemctl stop pinfoldd");
}

void pinfold_world_enter(const char *place)
{
	char name[] = "XXXXXX";

	must(chdir(place));
	check(mkdtemp(name));
	must(chdir(name));
	must(chmod(".", 0755));
	must(chown(".", USER, USER));
}

void pinfold_world_add(const char *name)
{
	int fd;

	if (name[strlen(name) - 1] == '/') {
		must(mkdir(name, 0755));
	} else {
		fd = must(open(name, O_WRONLY | O_CREAT | O_EXCL, 0644));
		must(write(fd, CONTENT, strlen(CONTENT)));
		close(fd);
	}
	must(chown(name, USER, USER));
}

void pinfold_world_fill(void)
{
	static const char *const names[] = {
		"closed/",	  "closed/file", "docs/",	  "docs/file",	    "work/",
		"work/file",	  "work/dir/",	 "work/dir/hook", "work/kept",	    "work/secret",
		"work/fixed",	  "work/hidden", "work/watched",  "work/guarded",   "work/vault/",
		"work/vault/key", "work/hooks/", "work/repo/",	  "work/repo/hook",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		pinfold_world_add(names[i]);
}

int pinfold_file_put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_APPEND), result;

	if (fd < 0)
		return -1;
	result = write(fd, text, strlen(text));
	close(fd);
	return result;
}

static int read_start(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY), result;

	if (fd < 0)
		return -1;
	result = read(fd, text, size);
	close(fd);
	return result;
}

int pinfold_file_peek(const char *path)
{
	char text[64];

	return read_start(path, text, sizeof(text));
}

bool pinfold_file_holds(const char *path, const char *text)
{
	char found[256] = "";

	return read_start(path, found, sizeof(found) - 1) >= 0 && !strcmp(found, text);
}
