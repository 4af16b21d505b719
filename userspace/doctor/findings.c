// SPDX-License-Identifier: GPL-2.0-or-later
#include "doctor/findings.h"

#include "util/alloc.h"
#include "util/text.h"

static __printf(3, 0) void print(const char *grade, const char *fix, const char *format,
				 va_list args)
{
	char *text __free = pinfold_vformat(format, args);
	char *line __free = pinfold_text_escape(text);
	char *remedy __free = fix ? pinfold_text_escape(fix) : NULL;

	printf("%-5s %s\n", grade, line);
	if (remedy)
		printf("      fix: %s\n", remedy);
}

void pinfold_findings_pass(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print("ok", NULL, format, args);
	va_end(args);
}

void pinfold_findings_warn(const char *fix, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print("warn", fix, format, args);
	va_end(args);
}

void pinfold_findings_fail(struct pinfold_findings *findings, const char *fix, const char *format,
			   ...)
{
	va_list args;

	va_start(args, format);
	print("FAIL", fix, format, args);
	va_end(args);
	findings->failures++;
}
