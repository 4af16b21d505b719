/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out whether a local TCP or UDP port is served from inside a label. */
#ifndef PINFOLD_PORT_H
#define PINFOLD_PORT_H

struct net;
struct pinfold_label;
struct pinfold_peer;

enum pinfold_receiver {
	PINFOLD_RECEIVER_NOBODY,
	PINFOLD_RECEIVER_OWN,
	PINFOLD_RECEIVER_FOREIGN,
};

/*
 * Who could receive what is sent to a local @peer. One foreign socket is enough:
 * it may share the port, or get the packet if a closer match closes first.
 * Needs rcu_read_lock().
 */
enum pinfold_receiver pinfold_port_receiver(const struct pinfold_label *label, struct net *net,
					    const struct pinfold_peer *peer);

#endif
