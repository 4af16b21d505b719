// SPDX-License-Identifier: GPL-2.0-only
#include "summary/summary.h"

#include "audit/log.h"
#include "audit/entry.h"
#include "summary/denials.h"
#include "supervisor/guards.h"
#include "summary/review.h"
#include "util/alloc.h"
#include "util/json.h"

#define ALERTS_MAX 10

static char *describe_alert(const struct pinfold_entry *alert)
{
	const char *response = pinfold_entry_field(alert, "response");
	bool acted = strcmp(response, "alert");

	return pinfold_format("alert: %s [%s%s%s]", alert->reason, alert->target,
			      acted ? ", answered with " : "", acted ? response : "");
}

void pinfold_summary_print(const struct pinfold_run *run)
{
	struct pinfold_denials denials __cleanup(pinfold_denials_clear) = { .run = run };
	struct pinfold_review review __cleanup(pinfold_review_clear) = { .setup = &run->setup };
	struct pinfold_strv alerts __strv = {};
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_error err;
	struct pinfold_log *log __log = pinfold_log_open_label(run->label.name, &err);
	json_int_t lost = 0;
	json_t *record;
	int more = -1;

	if (log)
		pinfold_log_filter(log, pinfold_review_wants, &review);
	while (log && (more = pinfold_log_next(log, &record, &err)) > 0) {
		struct pinfold_entry entry;

		pinfold_entry_from_json(&entry, record, &scratch);
		if (entry.op == PINFOLD_OP_GAP)
			lost += pinfold_json_integer(record, "count");
		if (entry.op == PINFOLD_OP_ALERT && alerts.count < ALERTS_MAX)
			pinfold_strv_take(&alerts, describe_alert(&entry));
		pinfold_denials_add(&denials, &entry);
		pinfold_review_add(&review, &entry);
	}

	pinfold_denials_print(&denials);
	if (run->guards)
		pinfold_guards_print(run->guards);
	pinfold_review_print(&review);
	pinfold_strv_for_each(alert, &alerts)
		pinfold_warn("%s", alert);
	if (alerts.count)
		pinfold_warn("to see what led to that: pinfold report %s", run->label.name);
	if (lost)
		pinfold_warn("%" JSON_INTEGER_FORMAT
			     " records are missing from the log, and so from this summary",
			     lost);
	if (more < 0)
		pinfold_warn("can't sum up the run: %s", err.text);
}
