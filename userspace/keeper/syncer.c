// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/syncer.h"

#include <fcntl.h>

#include "util/cleanup.h"
#include "util/file.h"
#include "versions/contents.h"

/* With more orders than this, it is quicker to sync their whole file system. */
#define ORDERS_MAX 64

/*
 * An order is a copy's number, the same with FOLDER for the folder that holds it, or one of these.
 */
#define FOLDER (1ULL << 62)
#define EVERYTHING (UINT64_MAX - 1)
#define JOURNAL 0
#define STOP UINT64_MAX

static void *work(void *data)
{
	const struct pinfold_syncer *syncer = data;
	uint64_t number;

	while (read(syncer->pipe[0], &number, sizeof(number)) == sizeof(number) && number != STOP) {
		struct pinfold_content_name name;
		int fd __close = -1;

		if (number == EVERYTHING) {
			syncfs(syncer->run);
			continue;
		}
		if (number == JOURNAL) {
			fsync(syncer->run);
			fdatasync(syncer->journal);
			continue;
		}
		name = number & FOLDER ? pinfold_content_folder(number & ~FOLDER) :
					 pinfold_content_name(number);
		fd = openat(syncer->run, name.text, O_RDONLY | O_CLOEXEC);
		if (fd >= 0)
			fdatasync(fd);
	}
	return NULL;
}

static void add_order(struct pinfold_syncer *syncer, uint64_t order)
{
	pinfold_buffer_add(&syncer->orders, &order, sizeof(order));
}

void pinfold_syncer_add(struct pinfold_syncer *syncer, uint64_t number, bool is_copy)
{
	uint64_t folder = FOLDER | (number - number % PINFOLD_CONTENTS_PER_FOLDER);

	if (is_copy)
		add_order(syncer, number);
	if (folder != syncer->last_folder)
		add_order(syncer, folder);
	syncer->last_folder = folder;
}

static bool start(struct pinfold_syncer *syncer, int run, int journal)
{
	if (pipe2(syncer->pipe, O_CLOEXEC))
		return false;
	syncer->run = run;
	syncer->journal = journal;
	if (!pthread_create(&syncer->thread, NULL, work, syncer))
		return true;
	close(syncer->pipe[0]);
	close(syncer->pipe[1]);
	return false;
}

/* Without a thread, the kernel writes the files out in its own time. */
void pinfold_syncer_begin(struct pinfold_syncer *syncer, int run, int journal)
{
	syncer->started = syncer->started || start(syncer, run, journal);
	if (syncer->orders.length > ORDERS_MAX * sizeof(uint64_t)) {
		syncer->orders.length = 0;
		add_order(syncer, EVERYTHING);
	}
	add_order(syncer, JOURNAL);
	if (syncer->started)
		pinfold_fd_write(syncer->pipe[1], syncer->orders.data, syncer->orders.length);
	syncer->orders.length = 0;
	syncer->last_folder = 0;
}

void pinfold_syncer_finish(struct pinfold_syncer *syncer)
{
	if (syncer->started) {
		pinfold_fd_write(syncer->pipe[1], &(uint64_t){ STOP }, sizeof(uint64_t));
		pthread_join(syncer->thread, NULL);
		close(syncer->pipe[0]);
		close(syncer->pipe[1]);
	}
	pinfold_buffer_clear(&syncer->orders);
	syncer->started = false;
}
