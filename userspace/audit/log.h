/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a label's log as a stream, across its rotated files and while it is written. */
#ifndef PINFOLD_AUDIT_LOG_H
#define PINFOLD_AUDIT_LOG_H

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

#include "util/cleanup.h"
#include "util/error.h"
#include "util/strv.h"

struct pinfold_log;

/*
 * Returns the path of the log of the caller's label called @label, or of the newest if @label is
 * NULL. The label may have ended. Root can name another user's label, as NAME or UID/NAME.
 */
char *pinfold_log_find(const char *label, struct pinfold_error *err);

/* Adds the paths of the caller's logs to @paths, in the order in which their labels began. */
int pinfold_log_list(struct pinfold_strv *paths, struct pinfold_error *err);

/* Opens any file of records, together with the rotated files that lie beside it. */
struct pinfold_log *pinfold_log_open(const char *path, struct pinfold_error *err);
/* Likewise, but begins with the latest of the rotated files. */
struct pinfold_log *pinfold_log_open_recent(const char *path, struct pinfold_error *err);
/* Finds a log and opens it. */
struct pinfold_log *pinfold_log_open_label(const char *label, struct pinfold_error *err);
void pinfold_log_close(struct pinfold_log *log);

PINFOLD_DEFINE_CLEANUP(struct pinfold_log *, pinfold_log_close)
#define __log __cleanup(pinfold_log_closep)

/* From now on, skips allowed records without parsing them. Gaps and alerts are still returned. */
void pinfold_log_denied_only(struct pinfold_log *log);

/* What can be told of an allowed record without parsing it. */
struct pinfold_log_glance {
	unsigned int op;
	const char *target;
	const char *time; /* for pinfold_entry_parse_time() */
	bool folder;
	const char *line; /* as it was stored, without its newline */
};

typedef bool pinfold_log_predicate(const struct pinfold_log_glance *glance, void *data);

/*
 * Like pinfold_log_denied_only(), but also returns the allowed records that @wanted accepts. It is
 * asked once about each, in order. A record is returned without asking if it is watched, if its
 * target has JSON escapes, or if it may follow a gap.
 */
void pinfold_log_filter(struct pinfold_log *log, pinfold_log_predicate *wanted, void *data);

/*
 * Returns 1 with the next record, which is valid until the next call; 0 if there is none yet, so
 * that the caller can try again later; or -1. An unfinished last line isn't returned. Records
 * lost to rotation or damage are returned as a gap.
 */
int pinfold_log_next(struct pinfold_log *log, json_t **record, struct pinfold_error *err);

/* The last record as it was stored, without its newline. */
const char *pinfold_log_line(const struct pinfold_log *log);
/* Whether the "end" record has been read. Nothing is written after it. */
bool pinfold_log_ended(const struct pinfold_log *log);

#endif
