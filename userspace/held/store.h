/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The folder in which one user's held files wait, and the locks that its users share. */
#ifndef PINFOLD_HELD_STORE_H
#define PINFOLD_HELD_STORE_H

#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"
#include "util/error.h"

struct pinfold_held_store {
	char *path;
	int lock; /* -1 until it is needed */
	uint64_t run; /* 0 unless the caller has joined */
};

/* It lies beside the store of kept versions, at @versions. Nothing is made until it is needed. */
void pinfold_held_store_init(struct pinfold_held_store *store, const char *versions);
void pinfold_held_store_release(struct pinfold_held_store *store);

#define __held_store __cleanup(pinfold_held_store_release)

/* Gives the caller a number as a run, which counts as alive until the store is released. */
int pinfold_held_store_join(struct pinfold_held_store *store, struct pinfold_error *err);
bool pinfold_held_store_is_alive(struct pinfold_held_store *store, uint64_t run);

/* Whoever reads a record in order to change it does so between these two. */
int pinfold_held_store_lock(struct pinfold_held_store *store, struct pinfold_error *err);
void pinfold_held_store_unlock(struct pinfold_held_store *store);

/* Replaces the file at @path in the store, and waits for the disk if @durable. */
int pinfold_held_store_save(const char *path, const struct pinfold_buffer *bytes, bool durable,
			    struct pinfold_error *err);

#endif
