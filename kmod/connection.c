// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <net/af_unix.h>

#include "connection.h"

static void release(struct pinfold_object *object)
{
	sock_put(object->key);
	kfree_rcu(object, rcu);
}

static bool is_closed(void *sk)
{
	return sock_flag(sk, SOCK_DEAD);
}

int pinfold_connection_track(struct pinfold_objects *objects, struct sock *sk)
{
	int error;

	if (pinfold_object_owner(sk, PINFOLD_OBJECT_CONNECTION) == objects)
		return 0;
	pinfold_object_prune(objects, PINFOLD_OBJECT_CONNECTION, is_closed);

	sock_hold(sk);
	error = pinfold_object_add(objects, sk, PINFOLD_OBJECT_CONNECTION, release);
	if (error)
		sock_put(sk);
	/* Pairs with pinfold_label_set_state(): it finds @sk, or our caller sees the state. */
	smp_mb();
	return error;
}

static bool hold(void *sk)
{
	sock_hold(sk);
	return true;
}

void pinfold_connection_shut_all(struct pinfold_objects *objects)
{
	struct pinfold_object *object;

	list_for_each_entry_rcu(object, &objects->all, sibling) {
		struct sock *sk = object->key;

		if (object->kind != PINFOLD_OBJECT_CONNECTION || !pinfold_object_use(object, hold))
			continue;
		unix_state_lock(sk);
		WRITE_ONCE(sk->sk_shutdown, sk->sk_shutdown | SEND_SHUTDOWN);
		unix_state_unlock(sk);
		sk->sk_state_change(sk);
		sock_put(sk);
	}
}
