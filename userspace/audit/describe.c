// SPDX-License-Identifier: GPL-2.0-only
/* The readable form of a record. */
#include <time.h>

#include "audit/entry.h"
#include "kernel/record.h"
#include "util/text.h"

static void add_word(struct pinfold_buffer *out, const char *before, const char *word)
{
	char *quoted __free = pinfold_text_quote(word);

	pinfold_buffer_printf(out, "%s%s", before, quoted);
}

static void add_subject(struct pinfold_buffer *out, const struct pinfold_entry *entry)
{
	json_t *count = json_object_get(entry->json, "count");

	if (count && !strcmp(entry->op, "gap"))
		pinfold_buffer_printf(out, " %lld records", json_integer_value(count));
	if (*entry->source)
		add_word(out, " ", entry->source);
	if (*entry->target)
		add_word(out, *entry->source ? " -> " : " ", entry->target);
	if (*entry->link)
		add_word(out, " -> ", entry->link);
	pinfold_entry_for_each_arg(argument, entry)
		add_word(out, argument == entry->argv && *entry->target ? ": " : " ", argument);
	if (*entry->proto)
		pinfold_buffer_printf(out, " %s", entry->proto);
}

char *pinfold_entry_describe(const struct pinfold_entry *entry)
{
	const char *program = strrchr(entry->exe, '/');
	struct pinfold_buffer out __buffer = {};
	time_t seconds = entry->time / 1000000000;
	struct tm parts = {};

	localtime_r(&seconds, &parts);
	pinfold_buffer_printf(&out, "%02d:%02d:%02d %-5s %-7s", parts.tm_hour, parts.tm_min,
			      parts.tm_sec, pinfold_verdict_name(entry->verdict), entry->op);
	add_subject(&out, entry);
	if (*entry->rule)
		pinfold_buffer_printf(&out, "  [%s]", entry->rule);
	if (*entry->reason)
		pinfold_buffer_printf(&out, "  %s", entry->reason);
	if (*entry->exe) {
		add_word(&out, "  (", program ? program + 1 : entry->exe);
		pinfold_buffer_printf(&out, " %u)", entry->pid);
	}
	while (out.data[out.length - 1] == ' ')
		out.length--;
	return pinfold_text_escape(pinfold_buffer_text(&out));
}
