/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds records to a label's log. The file itself is the only account of what
 * has been stored, so a crash or a failed write leaves nothing to reconcile.
 */
#ifndef PINFOLD_AUDIT_WRITER_H
#define PINFOLD_AUDIT_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/buffer.h"
#include "util/error.h"

struct pinfold_rotation {
	off_t file_size; /* at which the current file is rotated */
	unsigned int files; /* rotated ones kept whole, the first among them; at least 2 */
};

struct pinfold_writer {
	char *path;
	uid_t owner;
	int fd; /* negative while closed, when the fields below are out of date */
	off_t size;
	bool begun; /* the log has a record */
	bool ended; /* its last one is "end" */
	uint64_t seq; /* of the last one */
};

/* Names the log of a label in its owner's @folder. Touches no file. */
void pinfold_writer_init(struct pinfold_writer *writer, const char *folder, uid_t owner,
			 const char *label_name);
void pinfold_writer_clear(struct pinfold_writer *writer);

/* Renames an earlier log by this name, if there is one, to LABEL+TIME. */
int pinfold_writer_make_way(const struct pinfold_writer *writer, struct pinfold_error *err);

/* Unless it is open: creates the log, or cuts off any torn line and finds the last record. */
int pinfold_writer_open(struct pinfold_writer *writer, struct pinfold_error *err);

/* Adds whole @lines, the last of which has @seq. A failure closes the writer. */
int pinfold_writer_append(struct pinfold_writer *writer, const struct pinfold_buffer *lines,
			  uint64_t seq, struct pinfold_error *err);

/* Returns 1 if the file was full, and has been replaced; 0; or -1. It thins none. */
int pinfold_writer_rotate(struct pinfold_writer *writer, const struct pinfold_rotation *rotation,
			  struct pinfold_error *err);

#endif
