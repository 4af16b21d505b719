/* SPDX-License-Identifier: GPL-2.0-only */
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

/* Where some values of a record begin, quotes included. Each is "" if it is absent. */
struct pinfold_raw_fields {
	const char *seq, *op_name, *target, *verdict, *rule, *watched;
	unsigned int op; /* what @op_name says */
};

struct pinfold_lines {
	FILE *file;
	bool complete; /* nothing will be added, so a last line needs no newline */
	bool copy; /* no daemon writes it, so a last line that parses needs none either */
	off_t offset; /* of the end of the last line that was read */
	unsigned long number; /* of that line */
	unsigned long damaged; /* the first line with damage, since the caller zeroed this */

	/* The latest record, until the next call. */
	const char *text;
	struct pinfold_raw_fields raw;

	char *buffer;
	char *rest, *end; /* what is left of the line */
	bool cut; /* the NUL at @rest stands for the brace of the next record */
};

/* Takes over @file, which is at @offset. @lines is zeroed, or has been used before. */
void pinfold_lines_start(struct pinfold_lines *lines, FILE *file, off_t offset);
void pinfold_lines_clear(struct pinfold_lines *lines);

/*
 * Returns 1 with what looks like a whole record; 0 at the end, for now; or -1 with errno set,
 * to EILSEQ if a copy begins with megabytes that hold no record.
 */
int pinfold_lines_next(struct pinfold_lines *lines);

/* Whether a @value of a glance is the string @word. */
bool pinfold_raw_equals(const char *value, const char *word);

#endif
