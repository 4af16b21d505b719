/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A project's saved grants. They have their own file, because rewriting YAML drops comments. */
#ifndef PINFOLD_READER_SAVED_GRANTS_H
#define PINFOLD_READER_SAVED_GRANTS_H

#include "rules/policy.h"

/* Adds a host or a literal path to the policy at @path, which need not exist. */
int pinfold_saved_add(const char *path, enum pinfold_grant kind, const char *target,
		      struct pinfold_error *err);

#endif
