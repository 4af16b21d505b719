// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/store.h"

#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"

/* Byte 0 of this file is the store's lock. Each run locks the byte that its number names. */
#define LOCK_FILE "lock"

void pinfold_held_store_init(struct pinfold_held_store *store, const char *versions)
{
	char *state __free = pinfold_path_parent(versions);

	*store = (struct pinfold_held_store){ pinfold_path_join(state, "held"), .lock = -1 };
}

void pinfold_held_store_release(struct pinfold_held_store *store)
{
	if (store->path)
		pinfold_closep(&store->lock);
	free(pinfold_take(store->path));
}

static int open_lock(struct pinfold_held_store *store)
{
	char *path __free = pinfold_path_join(store->path, LOCK_FILE);

	if (store->lock < 0 && !pinfold_path_make_parents(path))
		store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	return store->lock;
}

static int lock_byte(struct pinfold_held_store *store, uint64_t byte, short type,
		     struct pinfold_error *err)
{
	struct flock range = { .l_type = type, .l_start = byte, .l_len = 1 };

	if (open_lock(store) < 0 || TEMP_FAILURE_RETRY(fcntl(store->lock, F_OFD_SETLKW, &range)))
		return pinfold_error_errno(err, "can't use %s", store->path);
	return 0;
}

int pinfold_held_store_join(struct pinfold_held_store *store, struct pinfold_error *err)
{
	uint64_t run = (uint64_t)(arc4random() >> 2) << 32 | arc4random() | 1;

	if (!store->run && !lock_byte(store, run, F_WRLCK, err))
		store->run = run;
	return store->run ? 0 : -1;
}

bool pinfold_held_store_is_alive(struct pinfold_held_store *store, uint64_t run)
{
	struct flock range = { .l_type = F_WRLCK, .l_start = run, .l_len = 1 };

	return run && (run == store->run || open_lock(store) < 0 ||
		       fcntl(store->lock, F_OFD_GETLK, &range) || range.l_type != F_UNLCK);
}

int pinfold_held_store_lock(struct pinfold_held_store *store, struct pinfold_error *err)
{
	return lock_byte(store, 0, F_WRLCK, err);
}

void pinfold_held_store_unlock(struct pinfold_held_store *store)
{
	lock_byte(store, 0, F_UNLCK, &(struct pinfold_error){});
}

int pinfold_held_store_save(const char *path, const struct pinfold_buffer *bytes, bool durable,
			    struct pinfold_error *err)
{
	char *draft __free = pinfold_format("%s.%d~", path, getpid());
	char *parent __free = pinfold_path_parent(path);
	int fd __close = -1, folder __close = -1;

	if (!pinfold_path_make_parents(path))
		folder = open(parent, O_RDONLY | O_CLOEXEC);
	if (folder >= 0)
		fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd >= 0 && !pinfold_fd_write(fd, bytes->data, bytes->length) &&
	    !(durable && fdatasync(fd)) && !rename(draft, path) && !(durable && fsync(folder)))
		return 0;
	pinfold_error_errno(err, "can't write in %s", parent);
	unlink(draft);
	return -1;
}
