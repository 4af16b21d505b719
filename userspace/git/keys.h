/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys of git's configuration that name no command and no file to read or write. */
#ifndef PINFOLD_GIT_KEYS_H
#define PINFOLD_GIT_KEYS_H

#include <stdbool.h>

enum pinfold_git_value {
	PINFOLD_GIT_WORD, /* a boolean, a number or a choice */
	PINFOLD_GIT_VERSION, /* 0 or 1: git refuses a repository with any other */
	PINFOLD_GIT_TEXT, /* only ever shown or stored */
	PINFOLD_GIT_REF, /* may become an argument of git's own */
	PINFOLD_GIT_TAG_OPTION,
	PINFOLD_GIT_SUBMODULE_TREE, /* a submodule's can be removed, and none can be set */
	PINFOLD_GIT_URL,
	PINFOLD_GIT_REMOTE, /* a remote's name, or else git takes it for an address */
};

struct pinfold_git_key {
	const char *pattern; /* "*" is the subsection */
	enum pinfold_git_value value;
	bool own_only; /* may change only in a repository that the run made */
};

/* @key is as git lists it. Returns NULL for any that isn't known to be harmless. */
const struct pinfold_git_key *pinfold_git_key_find(const char *key);

#endif
