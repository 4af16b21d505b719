// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of error.h that prints. The loader has no untrusted text to print, and leaves it out. */
#include <stdarg.h>

#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/text.h"

void pinfold_warn(const char *format, ...)
{
	char *text __free = NULL, *safe __free = NULL;
	va_list args;

	va_start(args, format);
	text = pinfold_vformat(format, args);
	va_end(args);
	safe = pinfold_text_escape(text);
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, safe);
}

int pinfold_error_print(const struct pinfold_error *err)
{
	pinfold_warn("%s", err->text);
	return EXIT_FAILURE;
}
