// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/plumbing.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define QUERY_SECONDS	5
#define QUERY_BYTES_MAX (256 << 20)
#define EXIT_NOT_FOUND 127

/* The caller's PATH may lead through folders that an agent writes. */
#define SYSTEM_PATH "/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin"

static void exec_git(char **argv, const struct pinfold_git_call *call)
{
	int null = open("/dev/null", O_RDWR);
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGALRM, SIG_DFL);
	alarm(call->seconds);

	if (setsid() < 0 || dup2(call->input < 0 ? null : call->input, STDIN_FILENO) < 0 ||
	    dup2(call->output, STDOUT_FILENO) < 0 ||
	    dup2(call->errors < 0 ? null : call->errors, STDERR_FILENO) < 0 || chdir("/") ||
	    clearenv() || putenv("PATH=" SYSTEM_PATH) || putenv("GIT_CONFIG_NOSYSTEM=1") ||
	    putenv("GIT_ALLOW_PROTOCOL=") || putenv("GIT_OPTIONAL_LOCKS=0") ||
	    putenv("GIT_ATTR_NOSYSTEM=1") || putenv("GIT_NO_LAZY_FETCH=1") ||
	    setenv("GIT_DIR", call->git_dir ?: "/dev/null", 1))
		return;
	execvp(argv[0], argv);
}

pid_t pinfold_git_start(const struct pinfold_git_call *call, const char *const *args)
{
	static const char *const inert[] = {
		"git",
		"--no-pager",
		"--literal-pathspecs",
		"-c",
		"core.fsmonitor=false",
		"-c",
		"core.hooksPath=/dev/null",
	};
	struct pinfold_strv argv __strv = {};
	pid_t pid;

	for (size_t i = 0; i < ARRAY_SIZE(inert); i++)
		pinfold_strv_add(&argv, inert[i]);
	while (*args)
		pinfold_strv_add(&argv, *args++);

	pid = fork();
	if (!pid) {
		exec_git(argv.items, call);
		_exit(EXIT_NOT_FOUND);
	}
	return pid;
}

int pinfold_git_wait(pid_t pid)
{
	int status;

	if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return -1;
	errno = WIFSIGNALED(status)		      ? ETIMEDOUT :
		WEXITSTATUS(status) == EXIT_NOT_FOUND ? ENOEXEC :
							EINVAL;
	return status ? -1 : 0;
}

char *pinfold_git_query(const char *git_dir, const char *const *args, int input, size_t *size)
{
	char *output __free = NULL;
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	pid = pinfold_git_start(&(struct pinfold_git_call){ git_dir, input, ends[1], -1,
							    QUERY_SECONDS },
				args);
	close(ends[1]);
	output = pinfold_fd_read(ends[0], QUERY_BYTES_MAX, size);
	close(ends[0]);
	return pinfold_git_wait(pid) ? NULL : pinfold_take(output);
}

int pinfold_git_read_config(int fd, struct pinfold_strv *entries)
{
	static const char *const args[] = {
		"config", "--file", "-", "--no-includes", "--null", "--list", NULL,
	};
	size_t size;
	char *list __free = pinfold_git_query(NULL, args, fd, &size);

	if (!list)
		return -1;
	for (const char *entry = list; entry < list + size; entry += strlen(entry) + 1)
		pinfold_strv_add(entries, entry);
	return 0;
}

int pinfold_git_parse_config(const char *text, size_t size, struct pinfold_strv *entries)
{
	int fd __close = -1;

	if (!size)
		return 0;
	fd = memfd_create("config", MFD_CLOEXEC);
	if (fd < 0 || pinfold_fd_write(fd, text, size) || lseek(fd, 0, SEEK_SET))
		return -1;
	return pinfold_git_read_config(fd, entries);
}

const char *pinfold_git_config_value(const struct pinfold_strv *entries, const char *key)
{
	const char *value = NULL;

	pinfold_strv_for_each(entry, entries)
		if (pinfold_text_starts(entry, key) && entry[strlen(key)] == '\n')
			value = entry + strlen(key) + 1;
	return value;
}

size_t pinfold_git_hash_size(const struct pinfold_strv *entries)
{
	const char *format = pinfold_git_config_value(entries, "extensions.objectformat");

	/* Without a version, git ignores the extensions. */
	if (!format || !pinfold_git_config_value(entries, "core.repositoryformatversion"))
		return PINFOLD_GIT_SHA1_SIZE;
	return strcmp(format, "sha256") ? PINFOLD_GIT_SHA1_SIZE : PINFOLD_GIT_SHA256_SIZE;
}

int pinfold_git_ignores_bare_repositories(void)
{
	/* pinfold_git_query() would hide the caller's settings. -p keeps the caller's PATH out. */
	FILE *git = popen("command -p git -C / config --get safe.bareRepository 2>/dev/null", "re");
	char value[16] = "";
	bool explicit = git && fgets(value, sizeof(value), git) && !strcmp(value, "explicit\n");

	return !git || WEXITSTATUS(pclose(git)) == EXIT_NOT_FOUND ? -1 : explicit;
}
