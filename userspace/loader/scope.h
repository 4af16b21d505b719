/* SPDX-License-Identifier: GPL-2.0-only */
/* Transient scopes, which systemd makes while the daemon gets on with other work. */
#ifndef PINFOLD_LOADER_SCOPE_H
#define PINFOLD_LOADER_SCOPE_H

#include <event2/event.h>

#include "control/request.h"
#include "loader/process.h"

/* Called once, from the event loop. @err is NULL on success. */
typedef void pinfold_scope_done(const struct pinfold_error *err, void *data);

/* The pointers are borrowed until @done is called. */
struct pinfold_scope {
	const char *unit;
	uid_t owner;
	const struct pinfold_process *process;
	struct pinfold_cgroup_limits limits;
	pinfold_scope_done *done;
	void *data;
};

/* Moves the process to a new scope, which root owns, in the slice of the owner. */
void pinfold_scope_start(struct event_base *base, const struct pinfold_scope *scope);

/* Tells systemd of new limits, so that it doesn't put the old ones back. Ignores the process. */
void pinfold_scope_limit(struct event_base *base, const struct pinfold_scope *scope);

#endif
