// SPDX-License-Identifier: GPL-2.0-only
#include "keeper/syncer.h"

#include <fcntl.h>

#include "util/cleanup.h"
#include "util/file.h"
#include "versions/contents.h"

/* No content has these numbers. */
#define JOURNAL 0
#define STOP UINT64_MAX

static void *work(void *data)
{
	const struct pinfold_syncer *syncer = data;
	uint64_t number;

	while (read(syncer->pipe[0], &number, sizeof(number)) == sizeof(number) && number != STOP) {
		int fd __close = -1;

		if (number == JOURNAL) {
			fsync(syncer->run);
			fdatasync(syncer->journal);
			continue;
		}
		fd = openat(syncer->run, pinfold_content_name(number).text, O_RDONLY | O_CLOEXEC);
		if (fd >= 0)
			fdatasync(fd);
	}
	return NULL;
}

void pinfold_syncer_add(struct pinfold_syncer *syncer, uint64_t number)
{
	pinfold_buffer_add(&syncer->numbers, &number, sizeof(number));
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
	pinfold_syncer_add(syncer, JOURNAL);
	if (syncer->started)
		pinfold_fd_write(syncer->pipe[1], syncer->numbers.data, syncer->numbers.length);
	syncer->numbers.length = 0;
}

void pinfold_syncer_finish(struct pinfold_syncer *syncer)
{
	if (syncer->started) {
		pinfold_fd_write(syncer->pipe[1], &(uint64_t){ STOP }, sizeof(uint64_t));
		pthread_join(syncer->thread, NULL);
		close(syncer->pipe[0]);
		close(syncer->pipe[1]);
	}
	pinfold_buffer_clear(&syncer->numbers);
	syncer->started = false;
}
