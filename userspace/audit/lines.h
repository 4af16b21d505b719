/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the records in one file of a log, without parsing them. A crash or a bad
 * copy can leave a torn line, a run of NULs, or no newline between two records.
 * The whole records around such damage are still found.
 */
#ifndef PINFOLD_AUDIT_LINES_H
#define PINFOLD_AUDIT_LINES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "rules/op.h"
#include "util/cleanup.h"

/* Pointers to the JSON text of a few values in a line, quotes included. "" if one is absent. */
struct pinfold_raw_fields {
	const char *time, *seq, *op_name, *target, *verdict, *rule, *dir, *watched;
	unsigned int op; /* @op_name, parsed */
};

struct pinfold_lines {
	FILE *file;
	bool complete; /* the file won't grow, so its last line needs no newline */
	bool copy; /* not a live log, so a last line that parses needs no newline */
	off_t offset; /* of the end of the last line that was read */
	unsigned long number; /* of that line */
	unsigned long damaged; /* the first damaged line; the caller resets it to 0 */

	/* The record that was just found. Valid until the next call. */
	const char *text;
	struct pinfold_raw_fields raw;

	char *buffer;
	char *rest, *end; /* what is left of the line */
	bool cut; /* the NUL at @rest replaced the next record's opening brace */
};

/* Takes ownership of @file, which is at @offset. @lines must be zeroed, or used before. */
void pinfold_lines_start(struct pinfold_lines *lines, FILE *file, off_t offset);
void pinfold_lines_clear(struct pinfold_lines *lines);

/*
 * Returns 1 if it found what looks like a whole record, 0 at the current end of the file, or -1
 * with errno set. EILSEQ means that the first megabytes of a copy hold no record.
 */
int pinfold_lines_next(struct pinfold_lines *lines);

/* Whether @value, a member of struct pinfold_raw_fields, is the JSON string @word. */
bool pinfold_raw_equals(const char *value, const char *word);

#endif
