// SPDX-License-Identifier: GPL-2.0-or-later
/* The readable form of a record. */
#include <time.h>

#include "audit/entry.h"
#include "kernel/record.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

static void add_word(struct pinfold_buffer *out, const char *before, const char *word)
{
	char *quoted __free = pinfold_text_quote(word);

	pinfold_buffer_puts(out, out->length ? before : "");
	pinfold_buffer_puts(out, quoted);
}

static void add_arguments(struct pinfold_buffer *out, const struct pinfold_entry *entry)
{
	pinfold_entry_for_each_arg(argument, entry)
		add_word(out, argument == entry->argv ? ": " : " ", argument);
}

static void add_citations(struct pinfold_buffer *out, const struct pinfold_entry *alert)
{
	json_t *step;
	size_t i;

	pinfold_buffer_printf(out, " (%s", pinfold_entry_field(alert, "severity"));
	json_array_foreach(json_object_get(alert->json, "steps"), i, step) {
		size_t last = json_array_size(step) - 1;

		pinfold_buffer_printf(out, "%s%lld", i ? ", " : "; records ",
				      json_integer_value(json_array_get(step, 0)));
		if (last)
			pinfold_buffer_printf(out, " to %lld",
					      json_integer_value(json_array_get(step, last)));
	}
	pinfold_buffer_puts(out, ")");
}

char *pinfold_entry_describe_command(const struct pinfold_entry *entry)
{
	struct pinfold_buffer out = {};

	add_arguments(&out, entry);
	return pinfold_buffer_take(&out);
}

char *pinfold_entry_name_subject(const struct pinfold_entry *entry)
{
	int host = strlen(entry->target) -
		   (pinfold_text_ends(entry->target, ":443") ? strlen(":443") : 0);

	if (entry->op != PINFOLD_OP_REQUEST)
		return pinfold_strdup(pinfold_entry_subject(entry));
	return pinfold_format("%s %.*s%s", pinfold_entry_field(entry, "method"), host,
			      entry->target, pinfold_entry_field(entry, "path"));
}

static void add_request(struct pinfold_buffer *out, const struct pinfold_entry *entry)
{
	char *subject __free = pinfold_entry_name_subject(entry);
	json_t *command;
	size_t i;

	pinfold_buffer_puts(out, subject);
	json_array_foreach(json_object_get(entry->json, "refs"), i, command)
		add_word(out, i ? " " : ": ", pinfold_json_string(command, "ref"));
}

char *pinfold_entry_describe_subject(const struct pinfold_entry *entry)
{
	json_t *count = json_object_get(entry->json, "count");
	struct pinfold_buffer out __buffer = {};

	if (json_integer_value(count) && entry->op == PINFOLD_OP_GAP)
		pinfold_buffer_printf(&out, "%lld records", json_integer_value(count));
	if (*entry->source)
		add_word(&out, " ", entry->source);
	if (entry->op == PINFOLD_OP_REQUEST)
		add_request(&out, entry);
	else if (*entry->target)
		add_word(&out, *entry->source ? " -> " : " ", entry->target);
	if (*entry->link)
		add_word(&out, " -> ", entry->link);
	add_arguments(&out, entry);
	if (*entry->proto)
		add_word(&out, " ", entry->proto);
	if (entry->op == PINFOLD_OP_ALERT)
		add_citations(&out, entry);
	return pinfold_text_escape(pinfold_buffer_text(&out));
}

char *pinfold_entry_summarise(const struct pinfold_entry *entry)
{
	char *subject __free = pinfold_entry_describe_subject(entry);
	struct pinfold_buffer out __buffer = {};

	if (entry->op == PINFOLD_OP_ALERT)
		pinfold_buffer_printf(&out, "ALERT %s", subject);
	else
		pinfold_buffer_printf(&out, "%-5s %-7s%s%s", pinfold_verdict_name(entry->verdict),
				      pinfold_entry_op_name(entry), *subject ? " " : "", subject);
	if (*entry->rule)
		pinfold_buffer_printf(&out, "  [%s]", entry->rule);
	if (*entry->reason)
		pinfold_buffer_printf(&out, "  %s", entry->reason);
	if (*entry->exe) {
		add_word(&out, "  (", basename(entry->exe));
		pinfold_buffer_printf(&out, " %u)", entry->pid);
	}
	while (out.data[out.length - 1] == ' ')
		out.length--;
	return pinfold_text_escape(pinfold_buffer_text(&out));
}

char *pinfold_entry_describe(const struct pinfold_entry *entry)
{
	char *summary __free = pinfold_entry_summarise(entry);
	time_t seconds = entry->time / PINFOLD_NS_PER_SECOND;
	struct tm parts = {};

	localtime_r(&seconds, &parts);
	return pinfold_format("%02d:%02d:%02d %s", parts.tm_hour, parts.tm_min, parts.tm_sec,
			      summary);
}
