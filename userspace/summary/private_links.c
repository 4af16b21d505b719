// SPDX-License-Identifier: GPL-2.0-only
#include "summary/private_links.h"

#include <fcntl.h>

#include "guard/folder_entry.h"
#include "util/path.h"

bool pinfold_private_link_leads_in(const struct pinfold_facts *facts, const char *destination)
{
	return pinfold_path_among(destination, &facts->values[PINFOLD_FACT_TMPDIR]) ||
	       pinfold_path_among(destination, &facts->values[PINFOLD_FACT_CACHE]) ||
	       pinfold_path_among(destination, &facts->values[PINFOLD_FACT_STATE]);
}

int pinfold_private_link_remove(const char *path, struct pinfold_error *err)
{
	struct pinfold_folder_entry link __folder_entry = PINFOLD_FOLDER_ENTRY_INIT;
	int root __close = open("/", O_PATH | O_CLOEXEC), result = 0;
	bool unlocked;
	mode_t mode;

	if (pinfold_folder_entry_open(&link, root, path, err) ||
	    pinfold_folder_entry_stat(&link, err))
		return -1;
	if (!S_ISLNK(link.status.st_mode))
		return pinfold_error_set(err, "it is no longer a link");

	/* The label may have made the folder read-only. */
	mode = link.folder_status.st_mode;
	unlocked = !(mode & 0200) && !pinfold_folder_entry_chmod_folder(&link, mode | 0200);
	if (unlinkat(link.folder, link.name, 0))
		result = pinfold_error_errno(err, "can't remove it");
	if (unlocked)
		pinfold_folder_entry_chmod_folder(&link, mode);
	return result;
}
