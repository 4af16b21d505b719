// SPDX-License-Identifier: GPL-2.0-only
/* What a recorder gives up, by way of seccomp and Landlock. Each is tried before and after. */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "recorder/confine.h"
#include "rpc/call.h"
#include "util/file.h"
#include "util/text.h"

#include "harness.h"

#define NOBODY 65534

static struct pinfold_error err;

static bool can_fork(void)
{
	pid_t pid = fork();

	if (!pid)
		_exit(EXIT_SUCCESS);
	return pid > 0 && waitpid(pid, NULL, 0) == pid;
}

static bool can_pass_descriptor(int from, int to)
{
	struct pinfold_stream out = { .fd = from }, in = { .fd = to, .limits = { 64, 0, 1 } };
	struct pinfold_message message = { json_object(), .fds = { &from, 1 } };

	check(!pinfold_stream_send(&out, &message));
	return !pinfold_stream_receive(&in, &message, &err) && message.fds.count == 1;
}

TEST(neither_forks_nor_takes_a_strangers_descriptor)
{
	int loader[2], other[2];

	must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	must(setuid(NOBODY)); /* root may exceed RLIMIT_NPROC */
	check(!socketpair(AF_UNIX, SOCK_STREAM, 0, loader));
	check(!socketpair(AF_UNIX, SOCK_STREAM, 0, other));
	check(can_fork() && can_pass_descriptor(other[1], other[0]));
	check(!pinfold_confine_process(loader, &err));
	check(!can_fork());
	check(can_pass_descriptor(loader[1], loader[0]));
	check(!can_pass_descriptor(other[1], other[0]) && err.code == EPERM);
	check(dup2(other[0], loader[0]) < 0);
}

static int confine_to_folder(void)
{
	int own = open("own", O_RDONLY), other = open("other", O_PATH);

	check(!pinfold_file_replace(other, "log", 0600, "x", 1));
	check(pinfold_file_read(other, "log", 1, NULL));
	must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	check(!pinfold_confine_to_folder(own, &err));
	check(!pinfold_file_replace(own, "log", 0600, "x", 1));
	check(pinfold_file_read(own, "log", 1, NULL) && !truncate("own/log", 0));
	check(!unlinkat(own, "log", 0));
	check(!pinfold_file_read(other, "log", 1, NULL) && errno == EACCES);
	check(pinfold_file_set(other, "log", "y") && errno == EACCES);
	check(unlinkat(other, "log", 0) && errno == EACCES);
	/* This loads a locale. */
	check(!strcmp(pinfold_text_escape("caf\xc3\xa9\xff"), "caf\xc3\xa9\\xff"));
	return 0;
}

TEST(reaches_only_its_own_folder)
{
	char folder[] = "/tmp/pinfold-confine-XXXXXX";

	ASSERT_NE(NULL, mkdtemp(folder));
	ASSERT_FALSE(chdir(folder) || mkdir("own", 0700) || mkdir("other", 0700));
	EXPECT_EQ(0, error_in(NULL, 0, confine_to_folder()));
	EXPECT_TRUE(pinfold_file_holds("other/log", "x"));
	EXPECT_FALSE(unlink("other/log") || rmdir("other") || rmdir("own") || rmdir(folder));
}

TEST_HARNESS_MAIN
