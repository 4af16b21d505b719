// SPDX-License-Identifier: GPL-2.0-or-later
#include "undo/selection.h"

#include <fcntl.h>
#include <sys/param.h>

#include "util/clock.h"
#include "util/duration.h"
#include "util/lookup.h"
#include "util/path.h"

void pinfold_selection_clear(struct pinfold_selection *selection)
{
	pinfold_strv_clear(&selection->paths);
}

int pinfold_selection_take_paths(struct pinfold_selection *selection, int argc, char **argv,
				 struct pinfold_error *err)
{
	int root __close = open("/", O_PATH | O_CLOEXEC);
	int count = 1;

	while (count < argc && strcmp(argv[count], "--"))
		count++;
	for (int i = count + 1; i < argc; i++) {
		char *path __free = pinfold_path_absolute(argv[i]);

		if (!*argv[i])
			return pinfold_error_set(err, "a path is empty; . is the current folder");
		if (!path)
			return pinfold_error_errno(err, "can't find the current folder");
		pinfold_strv_take(&selection->paths, pinfold_path_settle(root, "/", path));
	}
	return count;
}

int pinfold_selection_set_since(struct pinfold_selection *selection, const char *text,
				struct pinfold_error *err)
{
	int seconds = pinfold_duration_parse(text);
	uint64_t now = pinfold_clock_wall_ns();

	if (seconds < 0)
		return pinfold_error_set(err, "--since takes " PINFOLD_DURATION_HINT ", not '%s'",
					 text);
	selection->since = now - MIN(now, seconds * PINFOLD_NS_PER_SECOND);
	return 0;
}

static bool changed_within(const struct pinfold_account *account, const char *path)
{
	for (size_t i = 0; i < account->count; i++)
		if (account->changes[i].compared &&
		    pinfold_path_within(account->changes[i].path, path))
			return true;
	return false;
}

/* The label may have put a link in the path, so links are resolved only if the path is unknown. */
int pinfold_selection_check(struct pinfold_selection *selection,
			    const struct pinfold_account *account, const char *label,
			    struct pinfold_error *err)
{
	for (size_t i = 0; i < selection->paths.count; i++) {
		char **path = &selection->paths.items[i];
		char *resolved __free = NULL;

		if (changed_within(account, *path))
			continue;
		resolved = pinfold_path_resolve(account->tree.root, *path, NULL);
		if (!changed_within(account, resolved))
			return pinfold_error_set(err, "%s didn't change %s%s", label, *path,
						 selection->since ? " in that time" : "");
		free(*path);
		*path = pinfold_take(resolved);
	}
	return 0;
}
