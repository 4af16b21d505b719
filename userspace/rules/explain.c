// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the kernel's cause of a refusal into a rule's name and a reason for the user. */
#include <string.h>

#include "rules/op.h"
#include "rules/rulebook.h"
#include "util/alloc.h"
#include "util/text.h"

static const struct pinfold_explanation causes[] = {
	[PINFOLD_CAUSE_NONE] = { "base:open", "no rule stands in its way", false },
	[PINFOLD_CAUSE_CLOSED] = { "base:closed", "no rule grants it", false },
	[PINFOLD_CAUSE_UNLISTED] = { "exec:unlisted", "exec.allow doesn't list it", false },
	[PINFOLD_CAUSE_OUTSIDE] = { "base:outside", "it belongs to something outside the label",
				    false },
	[PINFOLD_CAUSE_UNSUPPORTED] = { "base:unsupported",
					"Pinfold can't judge this kind of socket", false },
	[PINFOLD_CAUSE_TAINTED] = { "network:after-taint",
				    "a watched file was read, and that closed this host", false },
	/* mv then copies the folder instead, and each file is judged by itself. */
	[PINFOLD_CAUSE_MOVE] = { "base:move", "other rules hold at the new place: make a copy",
				 true },
	[PINFOLD_CAUSE_UNNAMED] = { "base:unnamed",
				    "it is too deep to name, cut off from its folder, or named by a FAT alias",
				    false },
	[PINFOLD_CAUSE_IOCTL] = { "base:ioctl",
				  "this ioctl on a device or file system isn't known to be harmless",
				  false },
	[PINFOLD_CAUSE_GUARD] = { "base:guarded", "only checked changes are let in", false },
	[PINFOLD_CAUSE_LEAD] = { "base:protected", "this name leads to a protected one", false },
	[PINFOLD_CAUSE_PROTECT] = { "base:protected", "it is protected under another name", false },
	[PINFOLD_CAUSE_DENY] = { "base:denied", "it is denied under another name", false },
	[PINFOLD_CAUSE_FIXED] = { "pinfold:integrity", "it leads to Pinfold's own files", false },
	[PINFOLD_CAUSE_HIDDEN] = { "pinfold:integrity", "it is Pinfold's own", false },
	[PINFOLD_CAUSE_INTEGRITY] = { "pinfold:integrity",
				      "it would lift or leave the label, or change the machine",
				      false },
	[PINFOLD_CAUSE_CUT] = { "pinfold:cut-network", "the label's network was cut", false },
	[PINFOLD_CAUSE_UNKEPT] = { "pinfold:undo", "what it would change can't be kept for undo",
				   false },
};

static const struct pinfold_rule *find_lead(const struct pinfold_rulebook *book, const char *path)
{
	char *name __free = pinfold_strndup(path, strlen(path) - pinfold_text_ends(path, "/"));

	/* Prefer a rule for the name itself to a rule for something beneath it. */
	for (size_t i = 0; i < book->count; i++)
		if (pinfold_rule_rights(book->rules[i]) & PINFOLD_RIGHTS_KEPT &&
		    pinfold_rule_matches(book->rules[i], name))
			return book->rules[i];
	for (size_t i = 0; i < book->count; i++)
		if (pinfold_rule_leads(book->rules[i], name))
			return book->rules[i];
	return NULL;
}

static const struct pinfold_rule *find_protection(const struct pinfold_rulebook *book,
						  const char *path)
{
	return pinfold_rulebook_find(book, PINFOLD_RULE_PROTECT, path) ?:
		       pinfold_rulebook_find(book, PINFOLD_RULE_GUARD, path);
}

static const struct pinfold_rule *find_rule(const struct pinfold_rulebook *book, enum pinfold_op op,
					    enum pinfold_cause cause, const char *path)
{
	switch (cause) {
	case PINFOLD_CAUSE_CLOSED:
		/*
		 * The table omits protections on closed names. Name the protection, since a
		 * grant wouldn't help.
		 */
		return (pinfold_op_is_change(op) ? find_protection(book, path) : NULL) ?:
			       pinfold_rulebook_find(book, PINFOLD_RULE_QUIET, path);
	case PINFOLD_CAUSE_OUTSIDE:
		return pinfold_rulebook_find(book, PINFOLD_RULE_QUIET, path);
	case PINFOLD_CAUSE_LEAD:
		return find_lead(book, path);
	case PINFOLD_CAUSE_GUARD:
		return find_protection(book, path) ?:
			       pinfold_rulebook_find(book, PINFOLD_RULE_PLAIN, path);
	case PINFOLD_CAUSE_PROTECT:
		return find_protection(book, path);
	case PINFOLD_CAUSE_DENY:
		return pinfold_rulebook_find(book, PINFOLD_RULE_DENY, path) ?:
			       pinfold_rulebook_find(book, PINFOLD_RULE_EXEC_DENY, path);
	case PINFOLD_CAUSE_FIXED:
		return pinfold_rulebook_find(book, PINFOLD_RULE_FIXED, path);
	case PINFOLD_CAUSE_HIDDEN:
		return pinfold_rulebook_find(book, PINFOLD_RULE_HIDDEN, path);
	default:
		return NULL;
	}
}

struct pinfold_explanation pinfold_rulebook_explain(const struct pinfold_rulebook *book,
						    enum pinfold_op op, enum pinfold_cause cause,
						    const char *path)
{
	const struct pinfold_rule *rule = book && path ? find_rule(book, op, cause, path) : NULL;
	struct pinfold_explanation fixed = { "pinfold:unknown",
					     "the module is newer than this program", false };

	if (rule)
		return (struct pinfold_explanation){ rule->name, rule->reason, rule->quiet };
	if ((size_t)cause < ARRAY_SIZE(causes) && causes[cause].rule)
		fixed = causes[cause];
	if (cause == PINFOLD_CAUSE_CLOSED && op == PINFOLD_OP_CONNECT)
		fixed.reason = "the policy doesn't name this destination";
	if (cause == PINFOLD_CAUSE_CLOSED && op == PINFOLD_OP_ACCEPT)
		fixed.reason = "other machines can't reach a label's servers";
	return fixed;
}
