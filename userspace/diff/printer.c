// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/printer.h"

#include "util/alloc.h"
#include "util/text.h"

#define BOLD "1"
#define RED "31"
#define GREEN "32"
#define YELLOW "33"
#define CYAN "36"

void pinfold_line_escape(struct pinfold_buffer *out, const char *line, size_t length)
{
	for (const char *at = line, *end = line + length; at < end; at++) {
		char *part __free = pinfold_strndup(at, strcspn(at, "\t"));
		char *escaped __free = pinfold_text_escape(part);

		pinfold_buffer_puts(out, escaped);
		at += strlen(part);
		if (at < end)
			pinfold_buffer_puts(out, *at ? "\t" : "\\x00");
	}
}

static void paint(const struct pinfold_printer *printer, const char *colour, const char *text,
		  size_t length)
{
	bool painted = printer->colour && colour && length;

	if (painted)
		printf("\033[%sm", colour);
	fwrite(text, 1, length, stdout);
	if (painted)
		fputs("\033[m", stdout);
}

/* Every line of a hunk begins with a sign or a space, so no file's text can pass for a header. */
static const char *choose_colour(struct pinfold_printer *printer, const char *line)
{
	if (*line == '@' || *line == 'd')
		printer->in_hunk = *line == '@';
	if (!printer->in_hunk)
		return BOLD;
	return *line == '@' ? CYAN : *line == '+' ? GREEN : *line == '-' ? RED : NULL;
}

/* A file's line ends in a bar of pluses and then minuses. */
static void paint_stat(const struct pinfold_printer *printer, const char *line, size_t length)
{
	size_t minuses = length, pluses;

	while (minuses && line[minuses - 1] == '-')
		minuses--;
	for (pluses = minuses; pluses && line[pluses - 1] == '+';)
		pluses--;
	paint(printer, NULL, line, pluses);
	paint(printer, GREEN, line + pluses, minuses - pluses);
	paint(printer, RED, line + minuses, length - minuses);
}

void pinfold_printer_line(const char *line, size_t length, void *data)
{
	struct pinfold_buffer escaped __buffer = {};
	struct pinfold_printer *printer = data;

	if (printer->terminal) {
		pinfold_line_escape(&escaped, line, length);
		line = pinfold_buffer_text(&escaped);
		length = escaped.length;
	}
	if (printer->as_comments)
		fputs("# ", stdout);
	if (printer->stat)
		paint_stat(printer, line, length);
	else
		paint(printer, choose_colour(printer, line), line, length);
	putchar('\n');
}

void pinfold_printer_note(const struct pinfold_printer *printer, const char *format, ...)
{
	char *text __free = NULL, *escaped __free = NULL, *line __free = NULL;
	va_list args;

	va_start(args, format);
	text = pinfold_vformat(format, args);
	va_end(args);
	escaped = pinfold_text_escape(text);
	line = pinfold_format("# %s", escaped);
	paint(printer, YELLOW, line, strlen(line));
	putchar('\n');
}
