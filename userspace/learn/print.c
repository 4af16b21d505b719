// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints a proposal as a policy file. */
#include "learn/proposal.h"
#include "rules/glob.h"
#include "util/alloc.h"
#include "util/text.h"

#define LABELS_SHOWN 3
#define WITHHELD_SHOWN 20

/* Escapes the text, so that a newline in a path can't end the comment. */
static __printf(2, 3) void print_comment(FILE *out, const char *format, ...)
{
	char *text __free = NULL, *escaped __free = NULL;
	va_list args;

	va_start(args, format);
	text = pinfold_vformat(format, args);
	va_end(args);
	escaped = pinfold_text_escape(text);
	fprintf(out, "# %s\n", escaped);
}

/* A JSON string is a YAML string too. */
static char *quote(const char *text)
{
	struct pinfold_buffer out = {};

	pinfold_text_add_json(&out, text);
	return pinfold_buffer_take(&out);
}

static void print_topic(const struct pinfold_proposal *proposal, enum pinfold_topic topic,
			const char **section, const char *key, FILE *out)
{
	const struct pinfold_needs *needs = &proposal->needs[topic];

	if (!needs->count)
		return;
	if (*section)
		fprintf(out, "%s:\n", pinfold_take(*section));
	fprintf(out, "  %s:\n", key);
	for (const struct pinfold_need *need = needs->at; need < needs->at + needs->count; need++) {
		char *pattern __free = pinfold_glob_escape(need->what);
		char *value __free = quote(topic == PINFOLD_TOPIC_HOSTS ? need->what : pattern);

		fprintf(out, "    - %-40s ", value);
		print_comment(out, "%zu use%s%s%s", need->uses, need->uses == 1 ? "" : "s",
			      !*need->program ? "" :
			      need->uses == 1 ? ", by " :
						", first by ",
			      need->program);
	}
}

static void print_head(const struct pinfold_proposal *proposal, FILE *out)
{
	const struct pinfold_strv *labels = &proposal->labels;
	struct pinfold_buffer names __buffer = {};

	for (size_t i = 0; i < labels->count && i < LABELS_SHOWN; i++)
		pinfold_buffer_printf(&names, "%s%s", i ? ", " : "", labels->items[i]);
	if (labels->count > LABELS_SHOWN)
		pinfold_buffer_printf(&names, " and %zu more", labels->count - LABELS_SHOWN);
	print_comment(out,
		      "Learnt from %s. It grants what was tried, wanted or not: read it first.",
		      pinfold_buffer_text(&names));
	fputs("version: 1\n", out);
	for (size_t i = 0; i < proposal->extends.count; i++) {
		char *name __free = quote(proposal->extends.items[i]);

		fprintf(out, "%s%s%s", i ? ", " : "extends: [", name,
			i + 1 < proposal->extends.count ? "" : "]\n");
	}
}

static void print_tail(const struct pinfold_proposal *proposal, FILE *out)
{
	const struct pinfold_needs *withheld = &proposal->needs[PINFOLD_TOPIC_WITHHELD];

	if (withheld->count)
		print_comment(out, "Not granted. Look at these:");
	for (size_t i = 0; i < withheld->count && i < WITHHELD_SHOWN; i++)
		print_comment(out, "  %s", withheld->at[i].what);
	if (withheld->count > WITHHELD_SHOWN)
		print_comment(out, "  and %zu more", withheld->count - WITHHELD_SHOWN);
	if (proposal->unlisted)
		print_comment(out, "%zu more refusals are left out: see 'pinfold log --denied'.",
			      proposal->unlisted);
	if (proposal->lost)
		print_comment(out, "%llu records were lost, so a need may be missing.",
			      proposal->lost);
}

void pinfold_proposal_print(struct pinfold_proposal *proposal, FILE *out)
{
	const char *files = "files", *network = "network", *exec = "exec";

	pinfold_needs_subtract(&proposal->needs[PINFOLD_TOPIC_READ],
			       &proposal->needs[PINFOLD_TOPIC_WRITE]);
	for (int topic = 0; topic < PINFOLD_TOPICS; topic++)
		pinfold_needs_sort(&proposal->needs[topic]);

	print_head(proposal, out);
	print_topic(proposal, PINFOLD_TOPIC_READ, &files, "read", out);
	print_topic(proposal, PINFOLD_TOPIC_WRITE, &files, "write", out);
	print_topic(proposal, PINFOLD_TOPIC_HOSTS, &network, "allow", out);
	print_topic(proposal, PINFOLD_TOPIC_SOCKETS, &network, "sockets", out);
	print_topic(proposal, PINFOLD_TOPIC_PROGRAMS, &exec, "allow", out);
	print_tail(proposal, out);
}
