/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The supervisor's client of pinfold-proxy. It gives the proxy its socket and host rules, passes
 * its questions on to the approvals, and replaces a proxy that dies or stops replying.
 */
#ifndef PINFOLD_SUPERVISOR_EGRESS_H
#define PINFOLD_SUPERVISOR_EGRESS_H

#include "control/client.h"
#include "proxy/protocol.h"
#include "rpc/channel.h"
#include "supervisor/lending.h"
#include "supervisor/proxy_process.h"

/* In one run. The limit also bounds an agent's tries at a bug in the proxy's parsers. */
#define PINFOLD_EGRESS_RESTARTS_MAX 5

/* Starts out zeroed. */
struct pinfold_egress {
	/* Set by pinfold_egress_open(). */
	uint16_t port; /* for the label's table */
	const char *program; /* the path of pinfold-proxy */

	/*
	 * Optional; set before the start. Called from the event loop for each attempt that would
	 * be denied only because no rule names it. The attempt waits for pinfold_egress_resume().
	 */
	void (*ask)(void *asker, const struct pinfold_proxy_question *question);
	void *asker;
	struct pinfold_lending *lending; /* likewise; without it the proxy has no credentials */

	/* private */
	int listener; /* kept, so that nobody else can take the port if the proxy dies */
	int program_fd; /* kept, so that an upgrade can't pair this run with another version */
	struct event_base *base;
	json_t *settings; /* for the start request, with the current policy */
	struct pinfold_strv certified; /* the names that an authority was asked for */
	unsigned int restarts;
	struct event *refusing; /* closes new connections, once there will be no more restarts */

	/* These are valid while @process.pid isn't 0. */
	struct pinfold_proxy_process process;
	struct pinfold_stream requests;
	struct pinfold_channel *questions;
	json_int_t generation; /* how many policies it has been sent */
};

/* Makes the listening socket, and checks the variables that name the user's own proxy. */
int pinfold_egress_open(struct pinfold_egress *egress, struct pinfold_error *err);

/* Copies what it needs of @label and @policy. Waits for the proxy only to make an authority. */
int pinfold_egress_start(struct pinfold_egress *egress, struct event_base *base,
			 const struct pinfold_control_label *label,
			 const struct pinfold_policy *policy, struct pinfold_error *err);

/* Returns once the proxy judges by @policy, and has ended the connections that it doesn't allow. */
void pinfold_egress_set_policy(struct pinfold_egress *egress, const struct pinfold_policy *policy);

/*
 * Has the proxy judge the attempt behind question @id. @once allows it even if no rule does.
 * Otherwise a refusal gives @reason.
 */
void pinfold_egress_resume(struct pinfold_egress *egress, uint64_t id, bool once,
			   const char *reason);

/* Ends the proxy, and waits until the kernel has its last records. */
void pinfold_egress_release(struct pinfold_egress *egress);

#endif
