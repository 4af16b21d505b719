/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An audit record as plain data, either before it is written to a log or after it is read. */
#ifndef PINFOLD_AUDIT_ENTRY_H
#define PINFOLD_AUDIT_ENTRY_H

#include <jansson.h>
#include <stdint.h>
#include <uapi/pinfold.h>

#include "rules/host.h"
#include "rules/op.h"
#include "util/buffer.h"
#include "util/json.h"

/* The strings are borrowed, untrusted, and empty where the record has no such field. */
struct pinfold_entry {
	const char *label;
	uint64_t seq;
	uint64_t time; /* nanoseconds since the epoch */
	uint32_t pid;
	uint32_t ppid;
	uint32_t uid;
	const char *exe;
	unsigned int op; /* enum pinfold_op or enum pinfold_log_op */
	const char *unknown_op; /* what a log or a note called a PINFOLD_OP_UNKNOWN; may be NULL */
	const char *target;
	const char *source;
	const char *link;
	const char *proto;
	const char *rule;
	const char *reason;
	enum pinfold_verdict verdict;
	unsigned int flags; /* PINFOLD_RECORD_*; only some are written to a log */
	const char *argv; /* the arguments, each ending in a NUL */
	size_t argv_size;
	json_t *json; /* holds any other fields; may be NULL */
};

#define pinfold_entry_for_each_arg(arg, entry)                                          \
	for (const char *arg = (entry)->argv; arg < (entry)->argv + (entry)->argv_size; \
	     arg += strlen(arg) + 1)

/* Makes @entry an allowed @op, with every other field empty. */
void pinfold_entry_init(struct pinfold_entry *entry, unsigned int op);

/* The op as a log spells it, even if this program doesn't know it. */
const char *pinfold_entry_op_name(const struct pinfold_entry *entry);

/* Reads the time at the start of @text, or returns 0. */
uint64_t pinfold_entry_parse_time(const char *text);

/* @entry borrows its strings from @record and @scratch. The next call may reuse @scratch. */
void pinfold_entry_from_json(struct pinfold_entry *entry, json_t *record,
			     struct pinfold_buffer *scratch);

/* Appends @entry to @out as a line of a log, with its newline. */
void pinfold_entry_write(const struct pinfold_entry *entry, struct pinfold_buffer *out);

/* Appends a gap record for @count events that end at @seq, with the label and time of @near. */
void pinfold_entry_write_gap(const struct pinfold_entry *near, uint64_t seq, uint64_t count,
			     const char *reason, struct pinfold_buffer *out);

/* Whether it was denied, or would have been, by a rule that is not quiet. */
static inline bool pinfold_entry_is_refusal(const struct pinfold_entry *entry)
{
	return entry->verdict != PINFOLD_VERDICT_ALLOW && !(entry->flags & PINFOLD_RECORD_QUIET);
}

/* The path that the verdict is about: the target, or the source of a rename or link. */
static inline const char *pinfold_entry_subject(const struct pinfold_entry *entry)
{
	return entry->flags & PINFOLD_RECORD_AT_SOURCE ? entry->source : entry->target;
}

/* Returns a string field that struct pinfold_entry has no member for, or "". */
static inline const char *pinfold_entry_field(const struct pinfold_entry *entry, const char *key)
{
	return pinfold_json_string(entry->json, key);
}

/* Reads a target of the form HOST:PORT. Returns false for any other, such as a Unix socket. */
bool pinfold_entry_peer(const struct pinfold_entry *entry, struct pinfold_host *host,
			uint16_t *port);

/* One line for people, safe on a terminal and without a newline. The caller frees it. */
char *pinfold_entry_describe(const struct pinfold_entry *entry);
/* Parts of that line, in order: all but the time; the target of the op; only the arguments. */
char *pinfold_entry_summarise(const struct pinfold_entry *entry);
char *pinfold_entry_describe_subject(const struct pinfold_entry *entry);
char *pinfold_entry_describe_command(const struct pinfold_entry *entry);

/* For a "request", its method and URL with no scheme; for any other op, its subject. Not escaped. */
char *pinfold_entry_name_subject(const struct pinfold_entry *entry);

#endif
