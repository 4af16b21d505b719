/* SPDX-License-Identifier: GPL-2.0-or-later */
/* systemd's transient scopes. Both calls release the loader's lock while they wait for it. */
#ifndef PINFOLD_LOADER_SCOPE_H
#define PINFOLD_LOADER_SCOPE_H

#include "control/request.h"
#include "loader/process.h"

/* Moves @process to a new scope, which root owns, in the slice of @owner. */
int pinfold_scope_start(const char *unit, uid_t owner, const struct pinfold_process *process,
			const struct pinfold_cgroup_limits *limits, struct pinfold_error *err);

/* Tells systemd of new limits, so that it doesn't put the old ones back. */
int pinfold_scope_limit(const char *unit, const struct pinfold_cgroup_limits *limits,
			struct pinfold_error *err);

#endif
