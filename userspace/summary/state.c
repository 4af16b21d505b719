// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/state.h"

#include "util/file.h"
#include "util/path.h"

#define TEXT_MAX (256 << 20)

const struct pinfold_change *pinfold_state_change(const struct pinfold_account *account,
						  const char *folder, const char *name)
{
	char *path __free = pinfold_path_join(folder, name);
	const struct pinfold_change *change = pinfold_account_find(account, path);

	return change && change->differs ? change : NULL;
}

mode_t pinfold_state_mode(struct pinfold_account *account, enum pinfold_moment moment,
			  const char *folder, const char *name)
{
	const struct pinfold_change *change = pinfold_state_change(account, folder, name);
	char *path __free = pinfold_path_join(folder, name);
	struct pinfold_version now __version = {};

	if (change)
		return (moment == PINFOLD_AT_LAUNCH ? change->kept : change->now).status.mode;
	return pinfold_tree_look(&account->tree, path, &now) ? 0 : now.status.mode;
}

int pinfold_state_open(struct pinfold_account *account, enum pinfold_moment moment,
		       const char *folder, const char *name)
{
	const struct pinfold_change *change = pinfold_state_change(account, folder, name);
	char *path __free = pinfold_path_join(folder, name);

	if (!S_ISREG(pinfold_state_mode(account, moment, folder, name)))
		return -1;
	if (change)
		return moment == PINFOLD_AT_LAUNCH ? pinfold_account_open_kept(account, change) :
						     pinfold_account_open_now(account, change);
	return pinfold_tree_open(&account->tree, path, 0);
}

char *pinfold_state_read(struct pinfold_account *account, enum pinfold_moment moment,
			 const char *folder, const char *name)
{
	int fd __close = pinfold_state_open(account, moment, folder, name);

	return fd < 0 ? NULL : pinfold_fd_read(fd, TEXT_MAX, NULL);
}

const struct pinfold_change *pinfold_state_moved_to(const struct pinfold_account *account,
						    const struct pinfold_change *change)
{
	const struct pinfold_status *kept = &change->kept.status;

	for (size_t i = pinfold_account_first_present(account, kept->inode);
	     i < account->present_count && account->present[i]->now.status.inode == kept->inode;
	     i++)
		if (account->present[i] != change &&
		    pinfold_status_same_inode(kept, &account->present[i]->now.status))
			return account->present[i];
	return NULL;
}
