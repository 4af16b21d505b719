/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints the lines of a diff: as they are for a program, or escaped and in colour for a person. */
#ifndef PINFOLD_DIFF_PRINTER_H
#define PINFOLD_DIFF_PRINTER_H

#include <stdbool.h>
#include <stddef.h>

#include "util/buffer.h"

/* Starts out zeroed, but for the first three. */
struct pinfold_printer {
	bool terminal;
	bool colour;
	bool stat; /* the lines are those of --stat */
	bool as_comments; /* put "# " before each line, so that `git apply` skips it */
	bool in_hunk;
};

/* A pinfold_line_visitor. */
void pinfold_printer_line(const char *line, size_t length, void *printer);

/* Prints one comment, whatever bytes its arguments hold. */
void pinfold_printer_note(const struct pinfold_printer *printer, const char *format, ...)
	__printf(2, 3);

/* Appends @line as pinfold_text_escape() shows it, but for its tabs. It may hold NULs. */
void pinfold_line_escape(struct pinfold_buffer *out, const char *line, size_t length);

#endif
