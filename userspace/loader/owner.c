// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/owner.h"

#include "util/alloc.h"

pthread_mutex_t pinfold_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, pinfold_owner) owners;

struct pinfold_owner *pinfold_owner_get(uid_t uid)
{
	struct pinfold_owner *owner;

	LIST_FOREACH(owner, &owners, link)
		if (owner->uid == uid)
			return owner;
	owner = pinfold_alloc(1, sizeof(*owner));
	owner->uid = uid;
	pthread_cond_init(&owner->changed, NULL);
	STAILQ_INIT(&owner->queue);
	STAILQ_INIT(&owner->waiting);
	LIST_INSERT_HEAD(&owners, owner, link);
	return owner;
}

void pinfold_owner_wait(struct pinfold_owner *owner, unsigned int milliseconds)
{
	struct timespec end;

	clock_gettime(CLOCK_MONOTONIC, &end);
	end.tv_nsec += milliseconds * 1000000L;
	end = (struct timespec){ end.tv_sec + end.tv_nsec / 1000000000, end.tv_nsec % 1000000000 };
	pthread_cond_clockwait(&owner->changed, &pinfold_lock, CLOCK_MONOTONIC, &end);
}

bool pinfold_thread_start(void *(*run)(void *), void *data)
{
	pthread_t thread;

	return !pthread_create(&thread, NULL, run, data) && !pthread_detach(thread);
}
