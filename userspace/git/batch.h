/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks git many things in one call. */
#ifndef PINFOLD_GIT_BATCH_H
#define PINFOLD_GIT_BATCH_H

#include "util/buffer.h"

/*
 * Runs pinfold_git_query() with @questions, if any, as the input. Puts what git printed in
 * @answers, which starts out empty. Returns 0, or -1 with errno set.
 */
int pinfold_git_batch(const char *git_dir, const char *const *args,
		      const struct pinfold_buffer *questions, struct pinfold_buffer *answers);

/* Cuts off the answer at offset *@at, which ends in @end, and steps past it. NULL at the end. */
char *pinfold_git_batch_next(struct pinfold_buffer *answers, size_t *at, char end);

#endif
