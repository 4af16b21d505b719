// SPDX-License-Identifier: GPL-2.0-or-later
/* The string functions of alloc.h and buffer.h that the loader doesn't use, and leaves out. */
#include "util/alloc.h"
#include "util/buffer.h"

char *pinfold_strndup(const char *text, size_t length)
{
	return pinfold_must(strndup(text, length));
}

void pinfold_buffer_printf(struct pinfold_buffer *buffer, const char *format, ...)
{
	char *text __free = NULL;
	va_list args;

	va_start(args, format);
	text = pinfold_vformat(format, args);
	va_end(args);
	pinfold_buffer_puts(buffer, text);
}
