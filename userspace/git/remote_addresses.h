/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The remotes of the workspace's repository that lie on other machines. */
#ifndef PINFOLD_GIT_REMOTE_ADDRESSES_H
#define PINFOLD_GIT_REMOTE_ADDRESSES_H

#include <jansson.h>

#include "rules/facts.h"

/* Returns a new array of {name, host, path}, where the path has no first slash and no ".git". */
json_t *pinfold_remote_addresses_read(const struct pinfold_facts *facts);

#endif
