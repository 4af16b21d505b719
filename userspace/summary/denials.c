// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/denials.h"

#include "audit/entry.h"
#include "summary/flags.h"
#include "summary/format.h"
#include "util/alloc.h"
#include "util/text.h"

#define GROUPS_MAX   40
#define EXAMPLES_MAX 4

/* The denials that share a rule, a reason and a verdict. */
struct pinfold_denial_group {
	char *rule;
	char *reason;
	enum pinfold_verdict verdict;
	struct pinfold_strv examples;
	struct pinfold_flags flags;
	struct pinfold_strv lifts; /* every rule that is in the way of the examples */
	struct pinfold_strv writes; /* the flags that they need even then */
	size_t unlisted;
	bool advise_no_lift;
};

static const struct pinfold_rule *find_restriction(const struct pinfold_rulebook *book,
						   const char *name)
{
	const struct pinfold_rule *found = NULL;

	/* Rules can share a name, and a lift removes them all. Return the strictest. */
	for (size_t i = 0; i < book->count; i++)
		if (pinfold_rule_restricts(book->rules[i]) && !strcmp(book->rules[i]->name, name) &&
		    (!found || book->rules[i]->kind > found->kind))
			found = book->rules[i];
	return found;
}

/* Of the rules that have the entry's rule's name, the one that covers its path. */
static const struct pinfold_rule *find_cause(const struct pinfold_rulebook *book,
					     const struct pinfold_entry *entry)
{
	const char *alias = pinfold_entry_field(entry, "alias");
	const char *subject = alias[0] ? alias : pinfold_entry_subject(entry);
	char *path __free = pinfold_format("%s%s", subject,
					   entry->flags & PINFOLD_RECORD_DIRECTORY ? "/" : "");
	const struct pinfold_rule *match = NULL, *lead = NULL;

	for (size_t i = 0; i < book->count; i++) {
		const struct pinfold_rule *rule = book->rules[i];

		if (strcmp(rule->name, entry->rule))
			continue;
		if ((!match || rule->kind > match->kind) && pinfold_rule_matches(rule, path))
			match = rule;
		if (!lead && pinfold_rule_leads(rule, subject))
			lead = rule;
	}
	return match ?: lead;
}

static const char *reason_for(const struct pinfold_rulebook *book,
			      const struct pinfold_entry *entry)
{
	enum pinfold_op op = entry->op == PINFOLD_OP_ACCEPT ? PINFOLD_OP_ACCEPT : PINFOLD_OP_READ;
	const struct pinfold_rule *rule;

	if (entry->reason[0])
		return entry->reason;
	rule = find_cause(book, entry);
	if (rule)
		return rule->reason;

	/* Where causes share a name, the last has the most general reason. */
	for (int cause = PINFOLD_CAUSE_UNKEPT; cause > PINFOLD_CAUSE_NONE; cause--) {
		struct pinfold_explanation fixed = pinfold_rulebook_explain(NULL, op, cause, NULL);

		if (!strcmp(fixed.rule, entry->rule))
			return fixed.reason;
	}
	rule = find_restriction(book, entry->rule);
	return rule ? rule->reason : "the policy doesn't allow it";
}

/* A program that signals its own process group, as on Ctrl-Z, also hits the supervisor. */
static bool hits_supervisor(const struct pinfold_entry *entry)
{
	pid_t pid;

	return entry->op == PINFOLD_OP_SIGNAL && sscanf(entry->target, "pid:%d", &pid) == 1 &&
	       pid == getpid();
}

static bool is_worth_telling(const struct pinfold_entry *entry)
{
	return pinfold_entry_is_refusal(entry) && entry->op != PINFOLD_OP_ALERT &&
	       entry->op != PINFOLD_OP_GAP && !hits_supervisor(entry);
}

static const char *advice_for(const struct pinfold_rulebook *book,
			      const struct pinfold_entry *entry)
{
	const struct pinfold_rule *rule = find_restriction(book, entry->rule);

	if (entry->flags & PINFOLD_RECORD_TIMED_OUT)
		return "try again";
	if (rule && rule->kind == PINFOLD_RULE_GUARD && entry->op == PINFOLD_OP_WRITE &&
	    !(entry->flags & PINFOLD_RECORD_ANSWERED))
		return "write a new file and rename it over this one; harmless changes are let in";
	return "do without it, or tell the user what you need; another route will be denied too";
}

char *pinfold_denials_tell_agent(const struct pinfold_summary_input *input,
				 const struct pinfold_entry *entry)
{
	char *named __free = NULL, *subject __free = NULL, *ask __free = NULL, *line __free = NULL;
	struct pinfold_flag flag;

	if (entry->verdict != PINFOLD_VERDICT_DENY || !is_worth_telling(entry))
		return NULL;
	named = pinfold_entry_name_subject(entry);
	subject = pinfold_text_quote(named);
	flag = pinfold_flag_for(input, entry);
	if (flag.option) {
		char *target __free = flag.target, *quoted __free = pinfold_text_quote(target);

		ask = pinfold_format(
			"ask the user to run, in another terminal: pinfold allow %s %s %s",
			input->label_name, flag.option, quoted);
	}
	line = pinfold_format("denied %s %s [%s]: %s. Instead: %s", pinfold_entry_op_name(entry),
			      subject, entry->rule, reason_for(input->book, entry),
			      ask ?: advice_for(input->book, entry));
	return pinfold_text_escape(line);
}

static struct pinfold_denial_group *find_group(struct pinfold_denials *denials,
					       const struct pinfold_entry *entry)
{
	const char *reason = reason_for(denials->input->book, entry);
	struct pinfold_denial_group *group;

	for (size_t i = 0; i < denials->group_count; i++) {
		group = &denials->groups[i];
		if (group->verdict == entry->verdict && !strcmp(group->rule, entry->rule) &&
		    !strcmp(group->reason, reason))
			return group;
	}
	if (denials->group_count == GROUPS_MAX)
		return NULL;

	group = pinfold_append(denials->groups, denials->group_count);
	group->rule = pinfold_strdup(entry->rule);
	group->reason = pinfold_strdup(reason);
	group->verdict = entry->verdict;
	pinfold_strv_add(&group->lifts, entry->rule);
	/*
	 * A timeout needs a retry, not a lift. Allowing a symlink could lead a program outside
	 * the label to a secret.
	 */
	group->advise_no_lift = entry->flags & PINFOLD_RECORD_TIMED_OUT ||
				entry->op == PINFOLD_OP_SYMLINK;
	return group;
}

/* Whether @rule hides secrets from the label, or stops git outside from reading them for it. */
static bool guards_secrets(const struct pinfold_rule *rule)
{
	return (rule->kind >= PINFOLD_RULE_DENY && rule->kind != PINFOLD_RULE_EXEC_DENY) ||
	       rule->kind == PINFOLD_RULE_PLAIN || rule->format == PINFOLD_GUARD_GIT_STATE;
}

/* Several rules may protect one path, and to lift them doesn't open what is closed. */
static void add_lifts(struct pinfold_denial_group *group, const struct pinfold_summary_input *input,
		      const char *path)
{
	char *shown __free = pinfold_format_path(input->facts, path);
	char *flag __free = pinfold_format("--write %s", shown);

	for (size_t i = 0; i < input->book->count; i++) {
		const struct pinfold_rule *rule = input->book->rules[i];

		if (!(pinfold_rule_rights(rule) & (PINFOLD_RIGHT_PROTECT | PINFOLD_RIGHT_GUARD)) ||
		    !pinfold_rule_matches(rule, path))
			continue;
		if (strcmp(rule->name, group->rule) &&
		    (rule->floor || guards_secrets(rule) ||
		     pinfold_text_starts(rule->name, "pinfold:")))
			group->advise_no_lift = true;
		pinfold_strv_add_unique(&group->lifts, rule->name);
	}
	if (!pinfold_rulebook_find(input->book, PINFOLD_RULE_WRITE, path))
		pinfold_strv_add_unique(&group->writes, flag);
}

void pinfold_denials_add(struct pinfold_denials *denials, const struct pinfold_entry *entry)
{
	const struct pinfold_facts *facts = denials->input->facts;
	char *subject __free = NULL, *shown __free = NULL, *op __free = NULL,
		      *example __free = NULL;
	struct pinfold_denial_group *group;
	bool is_apart;

	if (!is_worth_telling(entry))
		return;

	denials->total++;
	group = find_group(denials, entry);
	if (!group) {
		denials->unlisted++;
		return;
	}

	subject = pinfold_entry_name_subject(entry);
	shown = subject[0] == '/' ? pinfold_format_path(facts, subject) :
				    pinfold_text_escape(subject);
	op = pinfold_text_escape(pinfold_entry_op_name(entry));
	example = pinfold_format("%s %s", op, shown);
	if (pinfold_strv_contains(&group->examples, example))
		return;
	/* Many files of one folder must not hide the one that lies elsewhere. */
	is_apart = pinfold_flags_add(&group->flags, denials->input, entry);
	if (!is_apart && group->examples.count >= EXAMPLES_MAX) {
		group->unlisted++;
		return;
	}
	pinfold_strv_add(&group->examples, example);
	if (pinfold_op_is_change(entry->op) && subject[0] == '/')
		add_lifts(group, denials->input, subject);
}

static char *way_to_lift(const struct pinfold_summary_input *input,
			 const struct pinfold_denial_group *group)
{
	const char *file = input->project_policy;
	char *shown __free = file ? pinfold_format_path(input->facts, file) : NULL;
	char *rules __free = pinfold_strv_join(&group->lifts, ", ");
	char *flags __free = pinfold_strv_join(&group->writes, " ");

	return pinfold_format("%sput \"lift: [%s]\" in %s, which lifts it everywhere%s%s",
			      file && access(file, F_OK) ? "run pinfold init, and " : "", rules,
			      shown ?: "a policy", *flags ? "; then add " : "", flags);
}

/* Returns advice on how to allow @group, or NULL if no advice would be safe. */
static char *way_to_allow(const struct pinfold_summary_input *input,
			  const struct pinfold_denial_group *group)
{
	const struct pinfold_rule *rule = find_restriction(input->book, group->rule);
	char *text __free = NULL;

	if (group->flags.count) {
		text = pinfold_flags_format(&group->flags, input);
		return pinfold_format("pinfold run %s ...", text);
	}
	if (!strcmp(group->rule, "exec:unlisted"))
		return pinfold_strdup("add the program to exec.allow");
	if (!rule || group->advise_no_lift || pinfold_text_starts(rule->name, "pinfold:") ||
	    guards_secrets(rule))
		return NULL;
	if (rule->floor)
		return pinfold_strdup("ask the administrator, whose rule it is");

	if (rule->personal)
		text = pinfold_format("change the rule at %s", rule->origin ?: "its policy");
	else
		text = way_to_lift(input, group);
	return pinfold_text_escape(text);
}

static void print_group(const struct pinfold_summary_input *input,
			const struct pinfold_denial_group *group)
{
	char *rule __free = pinfold_text_escape(group->rule);
	char *reason __free = pinfold_text_escape(group->reason);
	char *examples __free = pinfold_strv_join(&group->examples, ", ");
	char *way __free = way_to_allow(input, group);

	fprintf(stderr, "  %s %s", group->verdict == PINFOLD_VERDICT_DENY ? "denied" : "would deny",
		examples);
	if (group->unlisted)
		fprintf(stderr, " and %zu more", group->unlisted);
	fprintf(stderr, "\n      %s: %s\n", rule, reason);
	if (way)
		fprintf(stderr, "      to allow: %s\n", way);
}

void pinfold_denials_print(const struct pinfold_denials *denials)
{
	if (!denials->total)
		return;
	pinfold_warn("%zu denial%s (pinfold log %s --denied)", denials->total,
		     denials->total == 1 ? "" : "s", denials->input->label_name);
	for (size_t i = 0; i < denials->group_count; i++)
		print_group(denials->input, &denials->groups[i]);
	if (denials->unlisted)
		fprintf(stderr, "  and %zu more\n", denials->unlisted);
}

void pinfold_denials_clear(struct pinfold_denials *denials)
{
	for (size_t i = 0; i < denials->group_count; i++) {
		free(denials->groups[i].rule);
		free(denials->groups[i].reason);
		pinfold_strv_clear(&denials->groups[i].examples);
		pinfold_flags_clear(&denials->groups[i].flags);
		pinfold_strv_clear(&denials->groups[i].lifts);
		pinfold_strv_clear(&denials->groups[i].writes);
	}
	free(denials->groups);
}
