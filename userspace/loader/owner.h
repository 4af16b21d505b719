/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The loader serves each user with threads of that user's own, so a client or a
 * recorder that blocks holds up nobody else. One lock guards all that they share. A
 * thread holds it except while it waits: for a socket, for systemd, or in the call below.
 */
#ifndef PINFOLD_LOADER_OWNER_H
#define PINFOLD_LOADER_OWNER_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <sys/types.h>

STAILQ_HEAD(pinfold_calls, pinfold_call);

/* A user who has connected or has logs. It is never freed. */
struct pinfold_owner {
	LIST_ENTRY(pinfold_owner) link;
	uid_t uid;
	pthread_cond_t changed; /* broadcast when one of its labels needs or has had attention */
	struct pinfold_calls queue; /* connections that wait for a thread */
	struct pinfold_calls waiting; /* those whose replies are held back, the newest first */
	unsigned int connections, threads;
	bool has_recorder, has_waiter; /* a thread serves its recorder, or @waiting */
	bool due; /* one of its labels is due */
};

extern pthread_mutex_t pinfold_lock;

struct pinfold_owner *pinfold_owner_get(uid_t uid);

/* Waits for @changed, for up to @milliseconds. Any label may be freed meanwhile. */
void pinfold_owner_wait(struct pinfold_owner *owner, unsigned int milliseconds);

/* Starts a detached thread, which must take the lock itself. Returns whether it could. */
bool pinfold_thread_start(void *(*run)(void *), void *data);

#endif
