/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands of a label's supervisor. They return as those in kernel.h do. */
#ifndef PINFOLD_KERNEL_QUESTIONS_H
#define PINFOLD_KERNEL_QUESTIONS_H

#include <stdbool.h>

#include "kernel/kernel.h"

/* Returns a descriptor, as pinfold_kernel_subscribe() does. */
int pinfold_kernel_supervise(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_error *err);

/* The questions about keeping that were allowed, and whose calls may not have ended. */
struct pinfold_unfinished {
	uint64_t ids[PINFOLD_KEEP_QUESTIONS_MAX + 1]; /* one may be PINFOLD_UNFINISHED_BURST */
	size_t count;
};

int pinfold_kernel_questions(struct pinfold_kernel *kernel, uint64_t id,
			     struct pinfold_batch *batch, struct pinfold_unfinished *unfinished,
			     struct pinfold_error *err);
int pinfold_kernel_seal(struct pinfold_kernel *kernel, uint64_t id, uint64_t question, int fd,
			struct pinfold_error *err);

/* Succeeds only if nothing can write to the file that @fd is open on. */
int pinfold_kernel_writers(struct pinfold_kernel *kernel, uint64_t id, int fd,
			   struct pinfold_error *err);

/* @fd may be O_PATH. The second gives the label that holds the file, or 0 if none does. */
int pinfold_kernel_hold(struct pinfold_kernel *kernel, uint64_t id, int fd,
			struct pinfold_error *err);
int pinfold_kernel_inspect(struct pinfold_kernel *kernel, int fd, uint64_t *id,
			   struct pinfold_error *err);
int pinfold_kernel_release(struct pinfold_kernel *kernel, int fd, struct pinfold_error *err);

struct pinfold_answer {
	enum pinfold_verdict verdict;
	const char *reason; /* or NULL */
	const uint64_t *siblings;
	size_t sibling_count;
	bool burst;
};

int pinfold_kernel_reply(struct pinfold_kernel *kernel, uint64_t id, uint64_t question,
			 const struct pinfold_answer *answer, struct pinfold_error *err);
/* The same, with no siblings and no burst. */
int pinfold_kernel_answer(struct pinfold_kernel *kernel, uint64_t id, uint64_t question,
			  enum pinfold_verdict verdict, const char *reason,
			  struct pinfold_error *err);

#endif
