/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks through the kernel's tables of TCP and UDP sockets for a label's own. */
#ifndef PINFOLD_PORT_H
#define PINFOLD_PORT_H

struct net;
struct pinfold_label;
struct pinfold_peer;

enum pinfold_holder {
	PINFOLD_HOLDER_NOBODY,
	PINFOLD_HOLDER_OWN,
	PINFOLD_HOLDER_FOREIGN,
};

/*
 * Who could receive what is sent to a local @peer. One foreign socket is enough:
 * it may share the port, or get the packet if a closer match closes first.
 * Needs rcu_read_lock().
 */
enum pinfold_holder pinfold_port_holder(const struct pinfold_label *label, struct net *net,
					const struct pinfold_peer *peer);

/* Resets the label's TCP connections, and discards what they had yet to send. Sleeps. */
void pinfold_port_abort_all(const struct pinfold_label *label);

#endif
