/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * That ftrace is attached to a function doesn't show that the kernel calls it: a compiler may have
 * inlined it, or a release may have taken another route. So no label is made until a hook of each
 * family has fired.
 */
#ifndef PINFOLD_PROOF_H
#define PINFOLD_PROOF_H

#include <linux/cache.h>

struct netlink_ext_ack;

/* A bit for each hook that has not been proved yet. */
extern unsigned long pinfold_unproved;

/* The hook on @function has fired. Returns whether the call is one of the proof's, and must fail. */
bool pinfold_proof_note(const char *function);

/* Makes the calls that a module can make. The hooks must be attached. */
int pinfold_proof_run(void);

/* Fails, and names a hook in @extack, unless all have been proved. */
int pinfold_proof_check(struct netlink_ext_ack *extack);

#endif
