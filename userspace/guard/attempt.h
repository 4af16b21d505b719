/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A label's attempt to create, replace or delete a guarded file, while the kernel holds the call. */
#ifndef PINFOLD_GUARD_ATTEMPT_H
#define PINFOLD_GUARD_ATTEMPT_H

#include "guard/folder_entry.h"

/* How a guarded file is handled. Its format decides that, and for git also its name. */
struct pinfold_guard_traits {
	size_t size_max;
	bool unsynced; /* its program doesn't sync it, so the checked copy needs no sync either */
	bool anyone_deletes; /* a label may delete it even if the run didn't make it */
	bool deleted_unread; /* its content has no bearing on whether it may be deleted */
};

struct pinfold_guard_attempt {
	const struct pinfold_rule *rule; /* the first guard that matches, or NULL */
	struct pinfold_folder_entry target;
	struct pinfold_guard_change change;
	bool made; /* this run made the file, or there is none yet */
	bool enforced; /* false in monitor mode, where the supervisor must change no content */
};

#endif
