// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/held.h"

#include "summary/format.h"
#include "util/alloc.h"
#include "util/text.h"

static char *describe_place(const char *ref)
{
	static const char *const prefixes[] = { "refs/heads/", "refs/remotes/", "refs/" };

	if (!ref)
		return pinfold_strdup("the index");
	if (pinfold_text_starts(ref, "refs/stash"))
		return pinfold_strdup("a stash");
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (pinfold_text_starts(ref, prefixes[i]))
			return pinfold_format("a commit of %s", ref + strlen(prefixes[i]));
	return pinfold_format("a commit of %s", ref);
}

static char *describe_change(const struct pinfold_held_record *record)
{
	const char *verb = !record->held.mode	? "removed" :
			   record->earlier.mode ? "changed" :
						  "made";
	char *place __free = NULL;

	if (record->kind == PINFOLD_HELD_SETTING)
		return pinfold_format("%s=%s", record->detail, record->held.content.data);
	if (record->kind == PINFOLD_HELD_FILE)
		return pinfold_format("%s%s%s%s", verb, record->writer ? " by " : "",
				      record->writer ?: "",
				      record->conflicted ?
					      "; it has a conflict, and is unreadable for now" :
					      "");
	place = describe_place(record->detail);
	return pinfold_format("%s in %s", record->held.mode ? "changed" : "removed", place);
}

char *pinfold_summary_describe_held(const struct pinfold_held_record *record,
				    const struct pinfold_facts *facts)
{
	char *path __free = pinfold_format_path(facts, record->path);
	char *change __free = describe_change(record);
	char *escaped __free = pinfold_text_escape(change);

	return pinfold_format("%s (%s)", path, escaped);
}

static void print_records(const struct pinfold_held_records *records,
			  const struct pinfold_facts *facts, bool incomplete)
{
	struct pinfold_strv lines __strv = {};

	for (size_t i = 0; i < records->count; i++)
		pinfold_strv_take(&lines, pinfold_summary_describe_held(&records->items[i], facts));
	pinfold_format_list(&lines, incomplete,
			    incomplete ? "and maybe more, in commits that couldn't be examined" :
					 "and more");
}

void pinfold_summary_print_held(const struct pinfold_held_findings *findings,
				const struct pinfold_facts *facts)
{
	struct pinfold_strv removed __strv = {};

	if (findings->waiting.count) {
		pinfold_warn("held for your review; programs outside still see the earlier files:");
		print_records(&findings->waiting, facts, false);
	}
	if (findings->committed.count || findings->incomplete) {
		pinfold_warn("your next checkout of these would change protected files:");
		print_records(&findings->committed, facts, findings->incomplete);
	}
	if (findings->waiting.count || findings->committed.count)
		pinfold_warn("to see the changes, and accept or reject them: pinfold review");

	pinfold_strv_for_each(path, &findings->removed)
		pinfold_strv_take(&removed, pinfold_format_path(facts, path));
	if (removed.count) {
		pinfold_warn("the run removed protected files, which your commits still have:");
		pinfold_format_list(&removed, false, "and more");
	}
}
