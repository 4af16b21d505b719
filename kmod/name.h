/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names a file, and matches the name against the policy. An anchor is an inode that
 * userspace has given a path. A file's name is the path of the nearest anchor among its
 * parents, followed by the components below that anchor.
 *
 * Mounts play no part, so a bind mount or a chroot changes no name.
 * Everything here needs rcu_read_lock().
 */
#ifndef PINFOLD_NAME_H
#define PINFOLD_NAME_H

#include <linux/fs.h>

#include "policy.h"

enum pinfold_place {
	PINFOLD_PLACE_ANCHORED,
	PINFOLD_PLACE_ADRIFT, /* no anchor: restrictions match from its root, and no grant does */
	PINFOLD_PLACE_OWN, /* a pipe, a memfd, or on a file system that the label mounted */
	PINFOLD_PLACE_UNNAMED,
};

struct pinfold_name {
	enum pinfold_place place;
	u32 state; /* after the final slash of a directory */
	u32 rights;
	bool is_entry; /* of a public folder; see PINFOLD_SECOND_PREFIX */
	bool withheld; /* its entry is private, and not the label's own */
};

/* Matches the name of @dentry as that of a file of type @mode. */
void pinfold_name_match(const struct pinfold_policy *policy, const struct dentry *dentry,
			umode_t mode, struct pinfold_name *name);

/* The same for the name that a file would have if it took the place of @dentry. */
void pinfold_name_match_new(const struct pinfold_policy *policy, const struct dentry *dentry,
			    umode_t mode, struct pinfold_name *name);

/* Writes the name with no NUL. One that is cut short fills PINFOLD_PATH_MAX and sets a flag. */
size_t pinfold_name_print(const struct pinfold_policy *policy, const struct dentry *dentry,
			  char *out, u16 *record_flags);

/* Whether every file on @sb is in PINFOLD_PLACE_OWN. */
bool pinfold_name_is_own(const struct pinfold_label *label, const struct super_block *sb);

#endif
