/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bare repository for the moment, with no settings or attributes but its own. It holds copies
 * of secrets, so no label can reach it, and it is removed even if the caller is killed.
 */
#ifndef PINFOLD_DIFF_SCRATCH_H
#define PINFOLD_DIFF_SCRATCH_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/buffer.h"
#include "util/error.h"

struct pinfold_scratch {
	char *git_dir;
	int errors; /* what git has printed on its standard error */
	int lifeline; /* the sweeper removes the folder once this is closed */
	pid_t sweeper;
};

struct pinfold_scratch *pinfold_scratch_make(bool sha256, struct pinfold_error *err);
void pinfold_scratch_free(struct pinfold_scratch *scratch);

PINFOLD_DEFINE_CLEANUP(struct pinfold_scratch *, pinfold_scratch_free)

/* One run of git there. Starts out zeroed. */
struct pinfold_scratch_job {
	FILE *in, *out; /* git's; it must print little until its input has ended */
	pid_t pid;
};

int pinfold_scratch_start(struct pinfold_scratch *scratch, const char *const *args,
			  struct pinfold_scratch_job *job, struct pinfold_error *err);

/* Ends git's input, and adds the rest of its output to @output unless that is NULL. */
int pinfold_scratch_finish(struct pinfold_scratch *scratch, struct pinfold_scratch_job *job,
			   struct pinfold_buffer *output, struct pinfold_error *err);

/* Both, for a command that reads nothing. */
int pinfold_scratch_run(struct pinfold_scratch *scratch, const char *const *args,
			struct pinfold_buffer *output, struct pinfold_error *err);

#endif
