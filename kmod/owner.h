/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's owner is the process or process group that it signals, as in F_SETOWN. */
#ifndef PINFOLD_OWNER_H
#define PINFOLD_OWNER_H

struct file;
struct pinfold_policy;

/* For F_SETOWN, whose argument is @who. Returns what the hook should, as does the next. */
int pinfold_owner_set(const struct pinfold_policy *policy, const struct file *file, int who);

/* For a call that makes @file signal the owner that it has, or chooses the signal. */
int pinfold_owner_use(const struct pinfold_policy *policy, struct file *file);

#endif
