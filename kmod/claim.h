/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A claim notes which label made a superblock, key or System V object, or set a file's
 * owner (see owner.c). It holds no reference: a hook drops it when its subject is freed.
 * Both functions need rcu_read_lock().
 */
#ifndef PINFOLD_CLAIM_H
#define PINFOLD_CLAIM_H

/* Claims @key for the current task's label, if it has one, in place of any earlier claim. */
int pinfold_claim_add(const void *key);
void pinfold_claim_drop(const void *key);

#endif
