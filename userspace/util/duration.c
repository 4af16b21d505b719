// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/duration.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int pinfold_duration_parse(const char *text)
{
	static const unsigned int seconds[] = { 1, 60, 60 * 60, 24 * 60 * 60 };
	static const char units[] = "smhd";
	unsigned long long total = 0;

	while (isspace((unsigned char)*text))
		text++;
	text += *text == '+';
	do {
		char *end;
		unsigned long long count = strtoull(text, &end, 10);
		const char *unit = *end ? strchr(units, *end) : NULL;

		if (!isdigit((unsigned char)*text) || !unit)
			return -1;
		total += MIN(count, INT_MAX) * seconds[unit - units];
		total = MIN(total, INT_MAX);
		text = end + 1;
	} while (*text);
	return total;
}
