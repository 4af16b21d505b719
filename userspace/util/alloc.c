// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *pinfold_must(void *pointer)
{
	if (!pointer) {
		fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
		abort();
	}
	return pointer;
}

void *pinfold_alloc(size_t count, size_t size)
{
	return pinfold_must(calloc(count ?: 1, size ?: 1));
}

void *pinfold_resize(void *array, size_t count, size_t size)
{
	return pinfold_must(reallocarray(array, count ?: 1, size ?: 1));
}

char *pinfold_strdup(const char *text)
{
	return pinfold_must(strdup(text));
}

char *pinfold_vformat(const char *format, va_list args)
{
	char *text;

	return pinfold_must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *pinfold_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = pinfold_vformat(format, args);
	va_end(args);
	return text;
}
