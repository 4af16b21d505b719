/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's records and questions, taken out of a batch one by one. */
#ifndef PINFOLD_KERNEL_RECORD_H
#define PINFOLD_KERNEL_RECORD_H

#include <stdbool.h>

#include "kernel/kernel.h"

/* Each string ends in a NUL, and is empty if the record has none. */
struct pinfold_event {
	struct pinfold_record record;
	char exe[PINFOLD_PATH_MAX + 1];
	char target[PINFOLD_PATH_MAX + 1];
	char source[PINFOLD_PATH_MAX + 1];
	char text[PINFOLD_TEXT_MAX + 1]; /* record.text_len bytes, which may hold NULs */
};

/* Moves the first record of @batch to @event. False at the end. */
bool pinfold_batch_next(struct pinfold_batch *batch, struct pinfold_event *event);

/* The name that logs use, or "unknown" for a number from a newer module. */
const char *pinfold_verdict_name(enum pinfold_verdict verdict);

#define PINFOLD_ENDPOINT_MAX 56

/* Writes the record's address and port as HOST:PORT or [V6]:PORT, and returns @text. */
char *pinfold_record_endpoint(const struct pinfold_record *record, char text[PINFOLD_ENDPOINT_MAX]);

#endif
