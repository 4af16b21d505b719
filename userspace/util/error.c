// SPDX-License-Identifier: GPL-2.0-only
#include "util/error.h"

#include <stdarg.h>
#include <string.h>

#include "util/alloc.h"
#include "util/cleanup.h"

static __printf(4, 0) int set(struct pinfold_error *err, int code, const char *cause,
			      const char *format, va_list args)
{
	char *text __free = pinfold_vformat(format, args);

	snprintf(err->text, sizeof(err->text), "%s%s%s", text, cause ? ": " : "", cause ?: "");
	err->code = code;
	return -1;
}

int pinfold_error_set(struct pinfold_error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set(err, 0, NULL, format, args);
	va_end(args);
	return -1;
}

int pinfold_error_code(struct pinfold_error *err, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	set(err, code, NULL, format, args);
	va_end(args);
	return -1;
}

int pinfold_error_errno(struct pinfold_error *err, const char *format, ...)
{
	int code = errno;
	va_list args;

	va_start(args, format);
	set(err, code, strerror(code), format, args);
	va_end(args);
	return -1;
}
