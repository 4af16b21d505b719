// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/pager.h"

#include <signal.h>
#include <sys/wait.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"

/* If the pager isn't installed, the output must not be lost. */
#define SCRIPT "trap : INT QUIT; (eval \"$1\"); test $? != 127 || command -p cat"

/* $GIT_PAGER, core.pager from the user's own settings, $PAGER, or git's default. */
static char *choose(void)
{
	FILE *git = popen("cd / && GIT_DIR=/dev/null command -p git var GIT_PAGER 2>/dev/null",
			  "re");
	char *command __free = git ? pinfold_fd_read(fileno(git), BUFSIZ, NULL) : NULL;

	if (!git || pclose(git) || !command)
		return NULL;
	command[strcspn(command, "\n")] = '\0';
	return *command && strcmp(command, "cat") ? pinfold_take(command) : NULL;
}

static void narrow_path(const char *workspace)
{
	char *folders __free = pinfold_strdup(getenv("PATH") ?: ""), *path __free = NULL;
	struct pinfold_strv kept __strv = {};
	char *rest = folders, *folder;

	while ((folder = strsep(&rest, ":"))) {
		char *resolved __free = *folder == '/' ? realpath(folder, NULL) : NULL;

		if (resolved && !pinfold_path_within(resolved, workspace))
			pinfold_strv_add(&kept, folder);
	}
	path = pinfold_strv_join(&kept, ":");
	setenv("PATH", path, 1);
}

static void exec_pager(const char *command, const char *workspace, int input)
{
	/* As git does: show colours, and don't page what fits on one screen. */
	setenv("LESS", "FRX", 0);
	setenv("LV", "-c", 0);
	narrow_path(workspace);
	/* Some pagers read settings from the repository that they are started in. */
	if (dup2(input, STDIN_FILENO) >= 0 && !chdir("/"))
		execl("/bin/sh", "sh", "-c", SCRIPT, "sh", command, NULL);
}

pid_t pinfold_pager_start(const char *workspace)
{
	char *command __free = choose();
	int ends[2];
	pid_t pager;

	if (!command || pipe2(ends, O_CLOEXEC))
		return 0;
	pager = fork();
	if (!pager) {
		exec_pager(command, workspace, ends[0]);
		_exit(EXIT_FAILURE);
	}
	if (pager > 0) {
		dup2(ends[1], STDOUT_FILENO);
		/* The keys are the pager's now. Once it has gone, SIGPIPE ends this process. */
		signal(SIGINT, SIG_IGN);
		signal(SIGQUIT, SIG_IGN);
	}
	close(ends[0]);
	close(ends[1]);
	return pager > 0 ? pager : 0;
}

void pinfold_pager_finish(pid_t pager)
{
	if (!pager)
		return;
	fflush(stdout);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	TEMP_FAILURE_RETRY(waitpid(pager, NULL, 0));
}
