/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Closing can block for as long as a client likes: on a file of its own FUSE
 * server, or on a lingering socket, even one that is still in flight.
 */
#ifndef PINFOLD_LOADER_DISPOSE_H
#define PINFOLD_LOADER_DISPOSE_H

#include <event2/event.h>

/* Closes a client's connection, with whatever it holds that wasn't read. */
void pinfold_dispose_socket(int fd);

/* Closes and frees @fds in a thread, and then has the event loop call @done. */
void pinfold_dispose_fds(struct event_base *base, int *fds, size_t count, event_callback_fn done,
			 void *data);

#endif
