/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shows how far long work has got, on standard error. Short work shows nothing. */
#ifndef PINFOLD_UNDO_PROGRESS_H
#define PINFOLD_UNDO_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pinfold_progress {
	const char *what;
	size_t done, total;
	uint64_t due; /* when it is next shown, in milliseconds */
	bool on_terminal, shown;
};

struct pinfold_progress pinfold_progress_start(const char *what, size_t total);
/* Counts one more. @progress is void, to suit a callback. */
void pinfold_progress_step(void *progress);
void pinfold_progress_end(struct pinfold_progress *progress);

#endif
