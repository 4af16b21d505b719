/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides whether a change to a protected name is held or denied. */
#ifndef PINFOLD_HELD_PERMIT_H
#define PINFOLD_HELD_PERMIT_H

#include "../../kmod/dfa.h"
#include "held/writer.h"
#include "rules/policy.h"

/* The rules in force, and the run that they belong to. All is borrowed. */
struct pinfold_held_rules {
	const struct pinfold_policy *policy;
	const struct pinfold_rulebook *book;
	const struct pinfold_dfa *dfa;
	const struct pinfold_facts *facts;
	int64_t launched; /* nanoseconds since the epoch, by the clock that file times come from */
};

/* Starts out zeroed. */
struct pinfold_permit {
	const struct pinfold_rule *rule; /* that stands in the way, or NULL if none does */
	char *project; /* the folder that the name belongs to; NULL for the home's or the system's */
	bool writable; /* but for @rule */
	bool guarded; /* @rule is a guard, whose check can let the content in */
	bool holdable; /* a hold rule could apply */
	bool may_wait; /* the content may wait for review */
};

/* Judges a change to a file of type @mode at @path. @writer may be NULL. */
void pinfold_permit_judge(struct pinfold_permit *permit, const struct pinfold_held_rules *rules,
			  const char *path, mode_t mode, const struct pinfold_held_writer *writer);

static inline void pinfold_permit_clear(struct pinfold_permit *permit)
{
	free(permit->project);
}

#define __permit __cleanup(pinfold_permit_clear)

/* Whether what @path holds was made since the launch. */
bool pinfold_held_is_new(const struct pinfold_held_rules *rules, const char *path);

#endif
