/* SPDX-License-Identifier: GPL-2.0-only */
/* What a record is about, for those who analyse logs. */
#ifndef PINFOLD_AUDIT_SUBJECT_H
#define PINFOLD_AUDIT_SUBJECT_H

#include "audit/entry.h"
#include "rules/facts.h"
#include "rules/host.h"
#include "util/json.h"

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

/* Adds the folders that the fields of a "start" record name. */
void pinfold_start_site(const json_t *start, struct pinfold_facts *facts);

#endif
