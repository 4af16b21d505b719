// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/files.h"

#include <ctype.h>
#include <libgen.h>

#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/text.h"

char *pinfold_segment_path(const char *path, unsigned long number)
{
	return pinfold_format("%s.%lu", path, number);
}

/* Returns the number in the name of a rotated file, or 0. */
static unsigned long segment_number(const char *name)
{
	const char *dot = strrchr(name, '.');
	unsigned long number;
	char *end;

	if (!dot || !isdigit((unsigned char)dot[1]))
		return 0;
	number = strtoul(dot + 1, &end, 10);
	return *end ? 0 : number;
}

static int compare_numbers(const void *a, const void *b)
{
	unsigned long left = *(const unsigned long *)a, right = *(const unsigned long *)b;

	return (left > right) - (left < right);
}

struct pinfold_segments pinfold_segments_list(const char *path)
{
	char *first __free = pinfold_segment_path(path, 1);
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	struct pinfold_segments segments = {};
	DIR *dir __closedir = NULL;
	struct dirent *file;

	if (!access(first, F_OK))
		dir = opendir(dirname(first));
	while (dir && (file = readdir(dir))) {
		unsigned long number = segment_number(file->d_name);

		if (number && pinfold_text_starts(file->d_name, name) &&
		    strrchr(file->d_name, '.') == file->d_name + strlen(name))
			*pinfold_append(segments.numbers, segments.count) = number;
	}
	if (segments.count)
		qsort(segments.numbers, segments.count, sizeof(*segments.numbers), compare_numbers);
	return segments;
}

void pinfold_segments_clear(struct pinfold_segments *segments)
{
	free(segments->numbers);
}
