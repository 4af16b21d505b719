/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files of a log. Records are added to PINFOLD_LOG_DIR/UID/LABEL.jsonl. A
 * full one is renamed to LABEL.jsonl.1, the next to .2, and so on. The first of
 * those and the latest stay whole. The ones between are thinned, as thin.h says,
 * and removed if nothing is left of them.
 */
#ifndef PINFOLD_AUDIT_FILES_H
#define PINFOLD_AUDIT_FILES_H

#include <stddef.h>

#define PINFOLD_LOG_SUFFIX ".jsonl"

/* Far more than the longest record: three paths and its arguments, every byte escaped. */
#define PINFOLD_LINE_MAX (256 << 10)

/* The numbers of a log's rotated files, ascending. */
struct pinfold_segments {
	unsigned long *numbers;
	size_t count;
};

struct pinfold_segments pinfold_segments_list(const char *path);
void pinfold_segments_clear(struct pinfold_segments *segments);

#define __segments __attribute__((cleanup(pinfold_segments_clear)))

char *pinfold_segment_path(const char *path, unsigned long number);

#endif
