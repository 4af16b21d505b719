/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The supervisor's approval of a connect(), kept for the packet hook. It covers one
 * connection of that socket to that peer. Needs interrupts on.
 */
#ifndef PINFOLD_APPROVAL_H
#define PINFOLD_APPROVAL_H

#include <linux/spinlock.h>
#include <uapi/pinfold.h>

#include "flow.h"

struct sock;

struct pinfold_approval {
	u64 cookie; /* the socket's, which is never reused; 0 in an empty slot */
	struct pinfold_peer peer;
	bool used;
	/* Once used, these tell its connection from a later one on the same socket. */
	u32 isn;
	u32 started;
};

/* The most recent approvals. An approval is needed only until its SYN has been answered. */
struct pinfold_approvals {
	spinlock_t lock; /* guards the rest; taken in softirq context */
	unsigned int oldest;
	struct pinfold_approval slots[PINFOLD_QUESTIONS_MAX];
};

void pinfold_approval_init(struct pinfold_approvals *approvals);
void pinfold_approval_add(struct pinfold_approvals *approvals, struct sock *sk,
			  const struct pinfold_peer *peer);
bool pinfold_approval_exists(struct pinfold_approvals *approvals, const struct sock *sk,
			     const struct pinfold_peer *peer);

/* Whether a SYN is the first to use an approval, or a retransmission of that one. */
bool pinfold_approval_use(struct pinfold_approvals *approvals, const struct sock *sk,
			  const struct pinfold_peer *peer, u32 isn);

#endif
