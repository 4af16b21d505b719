/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The folders that one search has looked up, so that it looks each up only once. Most of a
 * policy's thousands of patterns lie beneath a few folders, and many of those don't exist.
 *
 * A folder is "plain" if it is a real directory with no symbolic link on the way to it, and the
 * kernel knows it by that same path. Nothing that is missing from a plain folder has an alias.
 */
#ifndef PINFOLD_SURVEY_FOLDER_TREE_H
#define PINFOLD_SURVEY_FOLDER_TREE_H

#include "survey/anchors.h"

struct pinfold_folder;

struct pinfold_folder *pinfold_folder_tree_new(const struct pinfold_anchors *anchors);
void pinfold_folder_tree_free(struct pinfold_folder *top);

enum pinfold_descent {
	PINFOLD_DESCENT_MISSING, /* a component is missing from a plain folder */
	PINFOLD_DESCENT_WILDCARD, /* the first wildcard is in a plain folder */
	PINFOLD_DESCENT_OTHER, /* the path exists, or leads through something that isn't plain */
};

/*
 * Follows the absolute path @base, and then the relative pattern *@rest up to its first wildcard.
 * For WILDCARD, sets @folder to the borrowed path of that folder and moves @rest to the wildcard.
 */
enum pinfold_descent pinfold_folder_tree_descend(struct pinfold_folder *top, const char *base,
						 const char **rest, const char **folder);

#endif
