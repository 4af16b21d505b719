/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds policy files by name in the folders where they are kept. */
#ifndef PINFOLD_READER_FOLDERS_H
#define PINFOLD_READER_FOLDERS_H

#include "util/places.h"
#include "util/strv.h"

/* Where policies are kept. Any may be NULL. */
struct pinfold_policy_dirs {
	const char *presets;
	const char *admin; /* each *.yaml in it is the floor; presets/ holds policies by name */
	const char *user; /* $XDG_CONFIG_HOME/pinfold, or ~/.config/pinfold */
};

/* In each folder of policies, and no policy itself. */
#define PINFOLD_DETECTIONS_FILES "detections.yaml", "detections.yml"

/* Whether @name is a file's path, and not a policy's name: it has a slash or a YAML suffix. */
bool pinfold_policy_is_file(const char *name);

/* Whether a policy goes by @name: for the preset named like the command. */
bool pinfold_policy_exists(const struct pinfold_policy_dirs *dirs, const char *name);

/* Adds the names in @dirs to @names, sorted. */
void pinfold_policy_list(const struct pinfold_policy_dirs *dirs, struct pinfold_strv *names);

/* Adds the files of the policy @name to @paths, in the order in which they are merged. */
void pinfold_policy_find(const struct pinfold_policy_dirs *dirs, const char *name,
			 struct pinfold_strv *paths);

/* Adds every policy file in @folder to @paths, sorted. A missing folder counts as empty. */
int pinfold_policy_find_all(const char *folder, struct pinfold_strv *paths);

/* Returns a new string: the base name of @path without its YAML suffix. */
char *pinfold_policy_name_of(const char *path);

#endif
