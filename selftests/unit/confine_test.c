// SPDX-License-Identifier: GPL-2.0-only
/* What a recorder gives up. Each case runs in a child, which tries a thing before and after. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "recorder/confine.h"
#include "rpc/call.h"
#include "util/file.h"

#define NOBODY 65534

/* A failed cmocka assertion would go on to run the other cases in the child. */
#define check(condition) \
	do { \
		if (!(condition)) { \
			fprintf(stderr, "line %d: %s: %m\n", __LINE__, #condition); \
			_exit(EXIT_FAILURE); \
		} \
	} while (0)

static struct pinfold_error err;

static void in_child(void (*body)(void))
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		check(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
		body();
		_exit(EXIT_SUCCESS);
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_int_equal(status, 0);
}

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

static void confine_process(void)
{
	int loader[2], other[2];

	check(geteuid() || !setuid(NOBODY)); /* root may exceed RLIMIT_NPROC */
	check(!socketpair(AF_UNIX, SOCK_STREAM, 0, loader));
	check(!socketpair(AF_UNIX, SOCK_STREAM, 0, other));
	check(can_fork() && can_pass_descriptor(other[1], other[0]));
	check(!pinfold_confine_process(loader, &err));
	check(!can_fork());
	check(can_pass_descriptor(loader[1], loader[0]));
	check(!can_pass_descriptor(other[1], other[0]) && err.code == EPERM);
	check(dup2(other[0], loader[0]) < 0);
}

static void it_neither_forks_nor_takes_a_stranger_s_descriptor(void **state __maybe_unused)
{
	in_child(confine_process);
}

static void confine_to_folder(void)
{
	int own = open("own", O_RDONLY), other = open("other", O_PATH);

	check(!pinfold_file_replace(other, "log", 0600, "x", 1));
	check(pinfold_file_read(other, "log", 1, NULL));
	check(!pinfold_confine_to_folder(own, &err));
	check(!pinfold_file_replace(own, "log", 0600, "x", 1));
	check(pinfold_file_read(own, "log", 1, NULL) && !truncate("own/log", 0));
	check(!unlinkat(own, "log", 0));
	check(!pinfold_file_read(other, "log", 1, NULL) && errno == EACCES);
	check(pinfold_file_set(other, "log", "y") && errno == EACCES);
	check(unlinkat(other, "log", 0) && errno == EACCES);
}

static void it_reaches_only_its_own_folder(void **state __maybe_unused)
{
	char folder[] = "/tmp/pinfold-confine-XXXXXX";
	char *text __free = NULL;

	assert_non_null(mkdtemp(folder));
	assert_false(chdir(folder) || mkdir("own", 0700) || mkdir("other", 0700));
	in_child(confine_to_folder);
	text = pinfold_file_read(AT_FDCWD, "other/log", 1, NULL);
	assert_string_equal(text, "x");
	assert_false(unlink("other/log") || rmdir("other") || rmdir("own") || rmdir(folder));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_neither_forks_nor_takes_a_stranger_s_descriptor),
		cmocka_unit_test(it_reaches_only_its_own_folder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
