// SPDX-License-Identifier: GPL-2.0-only
/* A lesson as a policy file. */
#include "learn/lesson.h"
#include "rules/glob.h"
#include "util/alloc.h"
#include "util/text.h"

#define LABELS_SHOWN 3
#define APART_SHOWN 20

/* Whatever a comment quotes, it ends with its line. */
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

static void print_topic(const struct pinfold_lesson *lesson, enum pinfold_topic topic,
			const char **section, const char *key, FILE *out)
{
	const struct pinfold_needs *needs = &lesson->needs[topic];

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

static void print_head(const struct pinfold_lesson *lesson, FILE *out)
{
	const struct pinfold_strv *labels = &lesson->labels;
	struct pinfold_buffer names __buffer = {};

	for (size_t i = 0; i < labels->count && i < LABELS_SHOWN; i++)
		pinfold_buffer_printf(&names, "%s%s", i ? ", " : "", labels->items[i]);
	if (labels->count > LABELS_SHOWN)
		pinfold_buffer_printf(&names, " and %zu more", labels->count - LABELS_SHOWN);
	print_comment(out,
		      "Learnt from %s. It grants what was tried, wanted or not: read it first.",
		      pinfold_buffer_text(&names));
	fputs("version: 1\n", out);
	for (size_t i = 0; i < lesson->extends.count; i++) {
		char *name __free = quote(lesson->extends.items[i]);

		fprintf(out, "%s%s%s", i ? ", " : "extends: [", name,
			i + 1 < lesson->extends.count ? "" : "]\n");
	}
}

static void print_tail(const struct pinfold_lesson *lesson, FILE *out)
{
	const struct pinfold_needs *apart = &lesson->needs[PINFOLD_TOPIC_APART];

	if (apart->count)
		print_comment(out, "Not granted. Look at these:");
	for (size_t i = 0; i < apart->count && i < APART_SHOWN; i++)
		print_comment(out, "  %s", apart->at[i].what);
	if (apart->count > APART_SHOWN)
		print_comment(out, "  and %zu more", apart->count - APART_SHOWN);
	if (lesson->unlisted)
		print_comment(out,
			      "%zu more refusals found no room here: see 'pinfold log --denied'.",
			      lesson->unlisted);
	if (lesson->lost)
		print_comment(out, "%llu records were lost, so a need may be missing.",
			      lesson->lost);
}

void pinfold_lesson_print(struct pinfold_lesson *lesson, FILE *out)
{
	const char *files = "files", *network = "network", *exec = "exec";

	pinfold_needs_subtract(&lesson->needs[PINFOLD_TOPIC_READ],
			       &lesson->needs[PINFOLD_TOPIC_WRITE]);
	for (int topic = 0; topic < PINFOLD_TOPICS; topic++)
		pinfold_needs_sort(&lesson->needs[topic]);

	print_head(lesson, out);
	print_topic(lesson, PINFOLD_TOPIC_READ, &files, "read", out);
	print_topic(lesson, PINFOLD_TOPIC_WRITE, &files, "write", out);
	print_topic(lesson, PINFOLD_TOPIC_HOSTS, &network, "allow", out);
	print_topic(lesson, PINFOLD_TOPIC_SOCKETS, &network, "sockets", out);
	print_topic(lesson, PINFOLD_TOPIC_PROGRAMS, &exec, "allow", out);
	print_tail(lesson, out);
}
