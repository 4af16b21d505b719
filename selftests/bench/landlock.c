// SPDX-License-Identifier: GPL-2.0-only
/* Runs a command under Landlock, with the grants that base gives for the current folder. */
#include <err.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READ (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ALL  ((LANDLOCK_ACCESS_FS_REFER << 1) - 1)

static void grant(int ruleset, const char *path, __u64 rights)
{
	struct landlock_path_beneath_attr rule = {
		.allowed_access = rights,
		.parent_fd = open(path, O_PATH | O_CLOEXEC),
	};

	if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0))
		err(1, "%s", path);
}

int main(int argc, char **argv)
{
	static const char *const readable[] = { "/usr", "/etc", "/opt", "/proc", "/sys", NULL };
	static const char *const writable[] = { ".", "/tmp", "/var/tmp", "/dev", NULL };
	struct landlock_ruleset_attr handled = { .handled_access_fs = ALL };
	int ruleset = syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);

	if (argc < 2)
		errx(2, "usage: landlock COMMAND...");
	if (ruleset < 0)
		err(1, "Landlock");
	for (const char *const *path = readable; *path; path++)
		grant(ruleset, *path, READ);
	for (const char *const *path = writable; *path; path++)
		grant(ruleset, *path, ALL);
	if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	    !syscall(SYS_landlock_restrict_self, ruleset, 0))
		execvp(argv[1], argv + 1);
	err(1, "%s", argv[1]);
}
