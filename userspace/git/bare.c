// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/bare.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "git/repository.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define FOLDERS_MAX 1000
#define NAMES_MAX 1000 /* read from one folder */
#define NAMES_TOTAL_MAX 20000
#define FOUND_MAX 16 /* each one makes the table slower to compile */

/* A name that ends in .git has its rules already, and node_modules would use up the budget. */
static bool is_worth_entering(const struct dirent *entry)
{
	return (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
	       strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..") &&
	       !pinfold_text_ends(entry->d_name, ".git") && strcmp(entry->d_name, "node_modules");
}

/* Appends the subfolders of @path to @queue, in order of name. */
static void add_subfolders(int root, const char *path, size_t *budget, struct pinfold_strv *queue)
{
	int fd = pinfold_path_open(root, path, O_RDONLY | O_DIRECTORY);
	DIR *folder __closedir = fd < 0 ? NULL : pinfold_must(fdopendir(fd));
	struct pinfold_strv found __strv = {};
	const struct dirent *entry;

	for (size_t read = 0; folder && read < NAMES_MAX && *budget && (entry = readdir(folder));
	     read++, --*budget)
		if (is_worth_entering(entry))
			pinfold_strv_take(&found, pinfold_path_join(path, entry->d_name));
	pinfold_strv_sort(&found);
	pinfold_strv_add_all(queue, &found);
}

/* A valid HEAD is enough, because a label could add objects and refs. */
static bool is_git_folder(int fd)
{
	struct pinfold_repository_parts parts;

	/* Most folders need only this one call. */
	if (fd < 0 || faccessat(fd, "HEAD", F_OK, AT_SYMLINK_NOFOLLOW))
		return false;
	parts = pinfold_repository_examine(fd);
	return parts.head == PINFOLD_HEAD_VALID && !parts.commondir;
}

/* On these file systems each subfolder is a link to its parent, so most files need no listing. */
static bool has_no_subfolder(int fd)
{
	struct statfs system;
	struct stat status;

	return !fstat(fd, &status) && status.st_nlink == 2 && !fstatfs(fd, &system) &&
	       (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
		system.f_type == TMPFS_MAGIC);
}

void pinfold_bare_survey(struct pinfold_facts *facts, int root, const char *workspace)
{
	size_t budget = NAMES_TOTAL_MAX, found = 0;
	struct pinfold_strv queue __strv = {};

	if (!pinfold_repository_is_at(root, workspace))
		add_subfolders(root, workspace, &budget, &queue);
	for (size_t i = 0; i < queue.count && i < FOLDERS_MAX && found < FOUND_MAX; i++) {
		int fd __close = pinfold_path_open(root, queue.items[i], O_PATH | O_DIRECTORY);

		if (is_git_folder(fd)) {
			pinfold_facts_add(facts, PINFOLD_FACT_GIT_OTHERS, queue.items[i]);
			found++;
		} else if (queue.count < FOLDERS_MAX && !has_no_subfolder(fd)) {
			add_subfolders(root, queue.items[i], &budget, &queue);
		}
	}
}
