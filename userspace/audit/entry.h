/* SPDX-License-Identifier: GPL-2.0-only */
/* An audit record as plain data, whether it is on its way to a log or was read from one. */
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
	unsigned int flags; /* PINFOLD_RECORD_*, of those that have a field */
	const char *argv; /* the arguments, each ending in a NUL */
	size_t argv_size;
	json_t *json; /* holds any other fields; may be NULL */
};

#define pinfold_entry_for_each_arg(arg, entry)                                          \
	for (const char *arg = (entry)->argv; arg < (entry)->argv + (entry)->argv_size; \
	     arg += strlen(arg) + 1)

/* An allowed @op with every other field empty. */
void pinfold_entry_init(struct pinfold_entry *entry, unsigned int op);

/* The op as a log spells it, even if this program doesn't know it. */
const char *pinfold_entry_op_name(const struct pinfold_entry *entry);

/* @entry borrows from @record, and from @scratch, which can be used again and again. */
void pinfold_entry_from_json(struct pinfold_entry *entry, json_t *record,
			     struct pinfold_buffer *scratch);

/* Appends the line that a log holds, with its newline. */
void pinfold_entry_write(const struct pinfold_entry *entry, struct pinfold_buffer *out);

/* Likewise for a gap of @count events up to @seq, with the label and the time of @near. */
void pinfold_entry_write_gap(const struct pinfold_entry *near, uint64_t seq, uint64_t count,
			     const char *reason, struct pinfold_buffer *out);

/* Whether it was denied, or would have been, and someone should hear of that. */
static inline bool pinfold_entry_is_refusal(const struct pinfold_entry *entry)
{
	return entry->verdict != PINFOLD_VERDICT_ALLOW && !(entry->flags & PINFOLD_RECORD_QUIET);
}

/* The one of its target and its source that the verdict is about. */
static inline const char *pinfold_entry_subject(const struct pinfold_entry *entry)
{
	return entry->flags & PINFOLD_RECORD_AT_SOURCE ? entry->source : entry->target;
}

/* A field that struct pinfold_entry doesn't have, or "". */
static inline const char *pinfold_entry_field(const struct pinfold_entry *entry, const char *key)
{
	return pinfold_json_string(entry->json, key);
}

/* Reads a target of the form HOST:PORT. Returns false for any other, such as a Unix socket. */
bool pinfold_entry_peer(const struct pinfold_entry *entry, struct pinfold_host *host,
			uint16_t *port);

/* One line for people, safe on a terminal and without a newline. The caller frees it. */
char *pinfold_entry_describe(const struct pinfold_entry *entry);
/* Parts of that line: all but the time; what the op was done to; and the arguments alone. */
char *pinfold_entry_summarise(const struct pinfold_entry *entry);
char *pinfold_entry_describe_subject(const struct pinfold_entry *entry);
char *pinfold_entry_describe_command(const struct pinfold_entry *entry);

#endif
