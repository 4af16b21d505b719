/* SPDX-License-Identifier: GPL-2.0-only */
/* A run's proxy, joined to its label: the policy judges, and the kernel keeps the record. */
#ifndef PINFOLD_SUPERVISOR_EGRESS_H
#define PINFOLD_SUPERVISOR_EGRESS_H

#include "control/client.h"
#include "proxy/judge.h"
#include "proxy/proxy.h"

/* Starts out zeroed. */
struct pinfold_egress {
	uint16_t port; /* for the label's table */

	/*
	 * Optional: is given each request that would be denied only because no rule names it, and
	 * must lead to one pinfold_egress_resume() for it, unless the egress is released first.
	 */
	void (*ask)(void *asker, const struct pinfold_proxy_question *question);
	void *asker;

	/* private */
	int listener; /* from opening to the start */
	struct pinfold_upstreams upstreams;
	struct pinfold_proxy *proxy;
	struct pinfold_judge judge;
};

/* Before the table is compiled. */
int pinfold_egress_open(struct pinfold_egress *egress, struct pinfold_error *err);

/* After the fork. @label and @policy are borrowed. */
int pinfold_egress_start(struct pinfold_egress *egress, struct event_base *base,
			 const struct pinfold_control_label *label,
			 const struct pinfold_policy *policy, struct pinfold_error *err);

/* Judges by @policy from now on, and ends the connections that it no longer allows. */
void pinfold_egress_set_policy(struct pinfold_egress *egress, const struct pinfold_policy *policy);

/*
 * Judges a request that ask() was given. @once lets this one through whatever the rules say.
 * Otherwise a refusal gives @reason.
 */
void pinfold_egress_resume(struct pinfold_egress *egress, uint64_t id, bool once,
			   const char *reason);

void pinfold_egress_release(struct pinfold_egress *egress);

#endif
