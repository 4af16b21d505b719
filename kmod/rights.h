/* SPDX-License-Identifier: GPL-2.0-only */
/* The precedence of rights and modes. `pinfold why` runs this same code. */
#ifndef PINFOLD_RIGHTS_H
#define PINFOLD_RIGHTS_H

#ifndef __KERNEL__
#include <stdbool.h>
#endif

#include <uapi/pinfold.h>

/* For the entry of a public folder. */
static inline bool pinfold_mode_is_private(unsigned int mode)
{
	return !(mode & 0004);
}

/* What is left of @rights in another's private entry, by those of the @second match. */
static inline __u32 pinfold_rights_withhold(__u32 rights, __u32 second)
{
	if (!(second & PINFOLD_RIGHT_PUBLIC))
		return rights;
	return rights & (second | ~(PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE));
}

/*
 * The cause of refusing @want in another's private entry, given the @rights that are left there.
 * It is not CLOSED, so that nobody is asked or advised to open the entry.
 */
static inline enum pinfold_cause pinfold_rights_judge_withheld(__u32 rights, __u32 want)
{
	return want & ~rights & (PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE) ? PINFOLD_CAUSE_OUTSIDE :
									     PINFOLD_CAUSE_NONE;
}

/* @want is a set of grants: PINFOLD_RIGHT_READ, WRITE, EXEC, MAP and CONNECT. */
static inline enum pinfold_cause pinfold_rights_judge(__u32 rights, __u32 want)
{
	bool changes = want & PINFOLD_RIGHT_WRITE;
	__u32 missing = want & ~rights;

	if (rights & PINFOLD_RIGHT_HIDDEN)
		return PINFOLD_CAUSE_HIDDEN;
	if (changes && rights & PINFOLD_RIGHT_FIXED)
		return PINFOLD_CAUSE_FIXED;
	if (rights & PINFOLD_RIGHT_DENY)
		return PINFOLD_CAUSE_DENY;
	if (changes && rights & PINFOLD_RIGHT_PROTECT)
		return PINFOLD_CAUSE_PROTECT;
	/* A guard grants nothing: where the name isn't writable, no check can let a change in. */
	if (changes && rights & PINFOLD_RIGHT_GUARD)
		return missing ? PINFOLD_CAUSE_PROTECT : PINFOLD_CAUSE_GUARD;
	if (missing & (PINFOLD_RIGHT_EXEC | PINFOLD_RIGHT_MAP))
		return PINFOLD_CAUSE_UNLISTED;
	return missing ? PINFOLD_CAUSE_CLOSED : PINFOLD_CAUSE_NONE;
}

static inline enum pinfold_verdict pinfold_cause_verdict(enum pinfold_cause cause,
							 enum pinfold_mode mode)
{
	if (cause == PINFOLD_CAUSE_NONE)
		return PINFOLD_VERDICT_ALLOW;
	if (mode == PINFOLD_MODE_ENFORCE || cause >= PINFOLD_CAUSE_FIXED ||
	    (mode == PINFOLD_MODE_ESSENTIAL && cause >= PINFOLD_CAUSE_MOVE))
		return PINFOLD_VERDICT_DENY;
	return PINFOLD_VERDICT_WOULD_DENY;
}

#endif
