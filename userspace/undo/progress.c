// SPDX-License-Identifier: GPL-2.0-or-later
#include "undo/progress.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/clock.h"

#define FIRST_MS 1000
#define TERMINAL_MS 200
#define FILE_MS 10000

struct pinfold_progress pinfold_progress_start(const char *what, size_t total)
{
	return (struct pinfold_progress){ .what = what,
					  .total = total,
					  .due = pinfold_clock_ms() + FIRST_MS,
					  .on_terminal = isatty(STDERR_FILENO) };
}

void pinfold_progress_step(void *data)
{
	struct pinfold_progress *progress = data;
	uint64_t now = pinfold_clock_ms();

	progress->done++;
	if (now < progress->due)
		return;
	fprintf(stderr, "%s: %zu%%%s", progress->what,
		100 * progress->done / MAX(progress->total, progress->done),
		progress->on_terminal ? "\r" : "\n");
	progress->shown = true;
	progress->due = now + (progress->on_terminal ? TERMINAL_MS : FILE_MS);
}

void pinfold_progress_end(struct pinfold_progress *progress)
{
	if (progress->shown && progress->on_terminal)
		fputs("\033[K", stderr);
}
