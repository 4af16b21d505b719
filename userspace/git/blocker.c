// SPDX-License-Identifier: GPL-2.0-only
#include "git/blocker.h"

#include "util/file.h"
#include "util/path.h"

#define NAME "commondir"
#define CONTENT "/dev/null\n"

bool pinfold_blocker_is_protected(const struct pinfold_rulebook *book, const char *path)
{
	char *blocker __free = pinfold_path_join(path, NAME);

	return pinfold_rulebook_find(book, PINFOLD_RULE_PROTECT, blocker);
}

int pinfold_blocker_add(int folder, struct pinfold_error *why)
{
	int fd __close = openat(folder, NAME, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);

	if (fd >= 0 && !pinfold_fd_write(fd, CONTENT, strlen(CONTENT)))
		return 0;
	pinfold_error_errno(why, "a write in place can't be checked here: can't make " NAME);
	if (fd >= 0)
		pinfold_blocker_remove(folder);
	return -1;
}

void pinfold_blocker_remove(int folder)
{
	unlinkat(folder, NAME, 0);
}
