/* SPDX-License-Identifier: GPL-2.0-only */
/* The commands of a label's supervisor. They return as those in kernel.h do. */
#ifndef PINFOLD_KERNEL_QUESTIONS_H
#define PINFOLD_KERNEL_QUESTIONS_H

#include "kernel/kernel.h"

/* Returns a descriptor, as pinfold_kernel_subscribe() does. */
int pinfold_kernel_supervise(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_error *err);

int pinfold_kernel_questions(struct pinfold_kernel *kernel, uint64_t id,
			     struct pinfold_batch *batch, struct pinfold_error *err);
int pinfold_kernel_seal(struct pinfold_kernel *kernel, uint64_t id, uint64_t question, int fd,
			struct pinfold_error *err);
/* @reason may be NULL. */
int pinfold_kernel_answer(struct pinfold_kernel *kernel, uint64_t id, uint64_t question,
			  enum pinfold_verdict verdict, const char *reason,
			  struct pinfold_error *err);

#endif
