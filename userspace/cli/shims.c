// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold shims: puts links named like the agents first on PATH, so that typing one confines it. */
#include <getopt.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "survey/agents.h"
#include "survey/survey.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define MARK " # pinfold shims\n"
#define FILE_BYTES_MAX (16 << 20)

/* A file is made only if the one that @if_has names exists. An installer may add to any of them. */
static const struct startup_file {
	const char *name, *if_has;
	bool is_fish;
} startup_files[] = {
	{ ".profile", ".", false },
	{ ".bash_profile", ".bash_profile", false },
	{ ".bash_login", ".bash_login", false },
	{ ".bashrc", ".bashrc", false },
	{ ".zshenv", ".zshrc", false },
	{ ".zshrc", ".zshrc", false },
	{ ".config/fish/config.fish", ".config/fish", true },
};

/* Drops any earlier line of ours, and ends the file with @line unless that is NULL. */
static int edit(const char *path, const char *line, struct pinfold_error *err)
{
	char *target __free = realpath(path, NULL);
	size_t size = 0;
	char *old __free = target ? pinfold_file_read(AT_FDCWD, target, FILE_BYTES_MAX, &size) :
				    NULL;
	struct pinfold_buffer text __buffer = {};
	struct stat status = { .st_mode = 0644 };

	if (!old && (errno != ENOENT || !lstat(path, &status)))
		return pinfold_error_errno(err, "can't read %s", path);
	for (const char *at = old, *end; at && at < old + size; at = end) {
		end = memchr(at, '\n', old + size - at) ?: old + size - 1;
		if (!memmem(at, ++end - at, MARK, strlen(MARK)))
			pinfold_buffer_add(&text, at, end - at);
	}
	if (line)
		pinfold_buffer_printf(&text, "%s%s" MARK,
				      text.length && text.data[text.length - 1] != '\n' ? "\n" : "",
				      line);
	if (text.length == size && (!size || !memcmp(text.data, old, size)))
		return 0;
	stat(path, &status);
	if (pinfold_file_replace(AT_FDCWD, target ?: path, status.st_mode & ACCESSPERMS, text.data,
				 text.length))
		return pinfold_error_errno(err, "can't write %s", path);
	return 0;
}

static int edit_all(const char *folder, bool remove, struct pinfold_error *err)
{
	char *quoted __free = pinfold_text_quote(folder);

	for (size_t i = 0; i < ARRAY_SIZE(startup_files); i++) {
		const struct startup_file *file = &startup_files[i];
		const char *home =
			(pinfold_text_starts(file->name, ".zsh") ? getenv("ZDOTDIR") : NULL) ?:
				getenv("HOME");
		char *path __free = pinfold_path_join(home ?: "/", file->name);
		char *sign __free = pinfold_path_join(home ?: "/", file->if_has);
		char *line __free = pinfold_format(file->is_fish ? "set -gx PATH %s $PATH" :
								   "export PATH=%s:\"$PATH\"",
						   quoted);

		if (!access(sign, F_OK) && edit(path, remove ? NULL : line, err))
			return -1;
	}
	return 0;
}

static int add_shim(const char *folder, const char *name, struct pinfold_error *err)
{
	char *path __free = pinfold_path_join(folder, name);

	if (!*name || *name == '.' || !pinfold_text_consists_of(name, PINFOLD_ALNUM "._-") ||
	    !strcmp(name, "pinfold"))
		return pinfold_error_set(err, "'%s' is not the name of an agent's command", name);
	unlink(path);
	if (pinfold_path_make_parents(path) || symlink(PINFOLD_LIBEXECDIR "/shim", path))
		return pinfold_error_errno(err, "can't make %s", path);
	return 0;
}

static int install(const char *folder, char **named, struct pinfold_error *err)
{
	struct pinfold_strv agents __strv = {};
	char *list __free = NULL;

	while (*named)
		pinfold_strv_add(&agents, *named++);
	if (!agents.count)
		pinfold_agents_find(&agents);
	if (!agents.count)
		return pinfold_error_set(
			err, "no agent is on PATH; name one, as in: pinfold shims claude");
	pinfold_strv_for_each(agent, &agents)
		if (add_shim(folder, agent, err))
			return -1;
	if (edit_all(folder, false, err))
		return -1;
	list = pinfold_strv_join(&agents, ", ");
	printf("New shells run these under Pinfold: %s\n", list);
	return 0;
}

static int uninstall(const char *folder, struct pinfold_error *err)
{
	DIR *shims __closedir = opendir(folder);

	for (struct dirent *entry; shims && (entry = readdir(shims));)
		unlinkat(dirfd(shims), entry->d_name, 0);
	if (rmdir(folder) && errno != ENOENT)
		return pinfold_error_errno(err, "can't remove %s", folder);
	return edit_all(folder, true, err);
}

int pinfold_cmd_shims(int argc, char **argv)
{
	int remove = 0, option;
	const struct option options[] = { { "remove", no_argument, &remove, 1 }, {} };
	char *user_dir __free = NULL, *folder __free = NULL;
	struct pinfold_error err;

	while (!(option = getopt_long(argc, argv, "", options, NULL)))
		continue;
	if (option != -1 || (remove && optind != argc))
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	user_dir = pinfold_caller_user_dir(&err);
	if (!user_dir)
		return pinfold_error_print(&err);
	folder = pinfold_path_join(user_dir, "shims");
	if (remove ? uninstall(folder, &err) : install(folder, argv + optind, &err))
		return pinfold_error_print(&err);
	return EXIT_SUCCESS;
}
