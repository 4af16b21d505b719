/* SPDX-License-Identifier: GPL-2.0-only */
/* Actions that several tables use. Each works on the trial's path, and from its source. */
#ifndef PINFOLD_SELFTESTS_ACT_H
#define PINFOLD_SELFTESTS_ACT_H

#include "trial.h"

int pinfold_act_read(const struct trial *trial);
int pinfold_act_write(const struct trial *trial);
int pinfold_act_open(const struct trial *trial); /* with the flags in arg */
int pinfold_act_create(const struct trial *trial);
int pinfold_act_mkdir(const struct trial *trial);
int pinfold_act_symlink(const struct trial *trial);
int pinfold_act_link(const struct trial *trial);
int pinfold_act_rename(const struct trial *trial); /* with the flags in arg */
int pinfold_act_delete(const struct trial *trial);
int pinfold_act_chmod(const struct trial *trial); /* to the mode in arg */
int pinfold_act_truncate(const struct trial *trial);
int pinfold_act_set_acl(const struct trial *trial);
int pinfold_act_link_unnamed(const struct trial *trial);

/* Renames, deletes or else truncates, as the trial's op says, on a ring set up with arg. */
int pinfold_act_by_ring(const struct trial *trial);

struct io_uring *pinfold_ring_open(unsigned int flags);

/* Submits the one operation that is prepared, and returns its result as a system call would. */
int pinfold_ring_run(struct io_uring *ring);

/* pinfold_world_fill(), as a suite's preparation. */
void pinfold_act_fill(const struct trial *trial);

/* Takes the caller into user and mount namespaces of its own, and those in @more. */
void pinfold_sandbox_enter(int more);

#endif
