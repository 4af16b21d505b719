// SPDX-License-Identifier: GPL-2.0-or-later
#include "recorder/journal.h"

#include <sys/uio.h>
#include <syslog.h>
#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "audit/entry.h"
#include "kernel/record.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

#define DENIAL_ID "5b0f3c6e9a7d4e21b8c4d1a2f6e07c93"
#define ALERT_ID "c2e84a1760d94b5fa3197be5d04f8a6c"
#define LEFT_OUT_ID "7d19e6b04c3a4f88925ea0c7b1d3f452"

/* Or one label could use up the service's share of the journal, and silence the others. */
#define BURST 100
#define INTERVAL_NS (10 * PINFOLD_NS_PER_SECOND)

/* Escaped, since what reads the journal next may take a newline for the start of a message. */
static void add_text(struct pinfold_strv *fields, const char *name, const char *value)
{
	char *escaped __free = pinfold_text_escape(value);

	if (*escaped)
		pinfold_strv_take(fields, pinfold_format("%s=%s", name, escaped));
}

static void add_number(struct pinfold_strv *fields, const char *name, unsigned long long value)
{
	pinfold_strv_take(fields, pinfold_format("%s=%llu", name, value));
}

static void submit(struct pinfold_strv *fields, uid_t owner, const char *label, const char *id,
		   int priority, const char *what)
{
	char *message __free = pinfold_format("%s: %s", label, what);
	struct iovec *parts __free = NULL;

	add_text(fields, "MESSAGE", message);
	add_text(fields, "MESSAGE_ID", id);
	add_number(fields, "PRIORITY", priority);
	add_number(fields, "SYSLOG_FACILITY", LOG_FAC(LOG_AUTHPRIV));
	add_text(fields, "SYSLOG_IDENTIFIER", "pinfold");
	add_text(fields, "PINFOLD_LABEL", label);
	add_number(fields, "PINFOLD_OWNER", owner);
	parts = pinfold_alloc(fields->count, sizeof(*parts));
	for (size_t i = 0; i < fields->count; i++)
		parts[i] = (struct iovec){ fields->items[i], strlen(fields->items[i]) };
	/* The label's own log has the record, whatever becomes of this copy. */
	sd_journal_sendv(parts, fields->count);
}

static void send_record(uid_t owner, const struct pinfold_entry *entry, bool alert)
{
	char *what __free = pinfold_entry_summarise(entry);
	struct pinfold_strv fields __strv = {};

	add_number(&fields, "PINFOLD_SEQ", entry->seq);
	add_number(&fields, "PINFOLD_TIME_USEC", entry->time / 1000);
	add_number(&fields, "PINFOLD_PID", entry->pid);
	add_number(&fields, "PINFOLD_UID", entry->uid);
	add_text(&fields, "PINFOLD_EXE", entry->exe);
	add_text(&fields, "PINFOLD_OP", pinfold_entry_op_name(entry));
	add_text(&fields, "PINFOLD_REASON", entry->reason);
	if (alert) {
		char *steps __free = json_dumps(json_object_get(entry->json, "steps"),
						JSON_COMPACT);

		add_text(&fields, "PINFOLD_DETECTION", entry->target);
		add_text(&fields, "PINFOLD_SEVERITY", pinfold_entry_field(entry, "severity"));
		add_text(&fields, "PINFOLD_RESPONSE", pinfold_entry_field(entry, "response"));
		add_text(&fields, "PINFOLD_STEPS", steps ?: "");
	} else {
		add_text(&fields, "PINFOLD_TARGET", entry->target);
		add_text(&fields, "PINFOLD_SOURCE", entry->source);
		add_text(&fields, "PINFOLD_VERDICT", pinfold_verdict_name(entry->verdict));
		add_text(&fields, "PINFOLD_RULE", entry->rule);
	}
	submit(&fields, owner, entry->label, alert ? ALERT_ID : DENIAL_ID,
	       alert ? LOG_ERR : LOG_NOTICE, what);
}

static void send_left_out(struct pinfold_journal *journal, uid_t owner, const char *label)
{
	char *what __free = pinfold_format("%llu more denials are only in its log",
					   (unsigned long long)journal->left_out);
	struct pinfold_strv fields __strv = {};

	add_number(&fields, "PINFOLD_COUNT", journal->left_out);
	submit(&fields, owner, label, LEFT_OUT_ID, LOG_WARNING, what);
	journal->left_out = 0;
}

void pinfold_journal_feed(struct pinfold_journal *journal, uid_t owner,
			  const struct pinfold_entry *entry)
{
	/* Records from two CPUs can be a little out of order, and the clock can be set back. */
	bool lapsed = entry->time > journal->since + INTERVAL_NS ||
		      entry->time + INTERVAL_NS < journal->since;

	if (journal->left_out && (lapsed || entry->op == PINFOLD_OP_END))
		send_left_out(journal, owner, entry->label);
	if (lapsed)
		*journal = (struct pinfold_journal){ .since = entry->time };

	if (entry->op == PINFOLD_OP_ALERT)
		send_record(owner, entry, true);
	else if (pinfold_entry_is_refusal(entry) && ++journal->denials <= BURST)
		send_record(owner, entry, false);
	else if (pinfold_entry_is_refusal(entry))
		journal->left_out++;
}
