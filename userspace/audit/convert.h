/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the kernel's records, and from fields that a user sent, to entries fit for a log. */
#ifndef PINFOLD_AUDIT_CONVERT_H
#define PINFOLD_AUDIT_CONVERT_H

#include "audit/entry.h"
#include "kernel/record.h"
#include "rules/rulebook.h"

struct pinfold_last_denial {
	uint32_t generation;
	enum pinfold_op op;
	enum pinfold_cause cause;
	char *path;
	struct pinfold_explanation why;
};

/* Starts out zeroed but for the first two fields. An entry lasts until the next conversion. */
struct pinfold_converter {
	const char *label;
	const struct pinfold_strv *secrets;

	struct pinfold_buffer argv;
	struct pinfold_buffer path;
	char target[PINFOLD_ENDPOINT_MAX];
	json_t *json;
	struct pinfold_last_denial last;
};

void pinfold_converter_clear(struct pinfold_converter *converter);

#define __converter __cleanup(pinfold_converter_clear)

/* Most records name no rule, and for those no rulebook need be read. */
bool pinfold_event_has_rule(const struct pinfold_event *event);

/* @book is that of the record's generation, or NULL, and must outlast a run of such records. */
void pinfold_convert_event(struct pinfold_converter *converter, const struct pinfold_event *event,
			   const struct pinfold_rulebook *book, struct pinfold_entry *entry);

/* Masks the "argv", "target" and "reason" of @fields, and cuts each to PINFOLD_TEXT_MAX. */
void pinfold_convert_mask(json_t *fields, const struct pinfold_strv *secrets);

#endif
