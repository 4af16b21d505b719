/* SPDX-License-Identifier: GPL-2.0-only */
/* Bounds the labels, and the kernel memory behind them, of each owner. */
#ifndef PINFOLD_QUOTA_H
#define PINFOLD_QUOTA_H

#include <linux/atomic.h>
#include <linux/uidgid.h>

struct cgroup;
struct pinfold_account;

/* One label's share of its owner's account. */
struct pinfold_quota {
	struct pinfold_account *account;
	atomic_long_t bytes;
	struct cgroup *cgroup; /* the label's, which its memory is also charged to */
};

int pinfold_quota_open(struct pinfold_quota *quota, kuid_t owner);
void pinfold_quota_close(struct pinfold_quota *quota);

/* Safe in any context. An overdraft ignores the limit, so the caller must bound it. */
bool pinfold_quota_charge(struct pinfold_quota *quota, size_t bytes);
void pinfold_quota_overdraw(struct pinfold_quota *quota, size_t bytes);
void pinfold_quota_refund(struct pinfold_quota *quota, size_t bytes);

#endif
