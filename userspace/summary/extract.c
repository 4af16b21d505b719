// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/extract.h"

#include "audit/files.h"
#include "audit/log.h"
#include "summary/review.h"
#include "util/alloc.h"
#include "util/places.h"

/* A label can make any number of denials. Past this, the summary reads the log anew. */
#define LINES_BYTES_MAX (16 << 20)

struct pinfold_extract {
	char *path;
	struct pinfold_log *log;
	struct pinfold_review filter;
	char *flags; /* the rules that it was made from */
	struct pinfold_buffer lines; /* each ends in a NUL */
	bool is_partial; /* @lines was given up */
	size_t replayed; /* bytes of @lines */
	json_t *record; /* the last of those */
};

static char *spell_flags(const struct pinfold_rulebook *book)
{
	struct pinfold_rulebook flags __cleanup(pinfold_rulebook_release) =
		pinfold_rulebook_select(book, PINFOLD_RULE_FLAG);
	json_auto_t *json = pinfold_rulebook_to_json(&flags);

	return pinfold_must(json_dumps(json, JSON_COMPACT));
}

struct pinfold_extract *pinfold_extract_new(const char *label_name,
					    const struct pinfold_facts *facts,
					    const struct pinfold_rulebook *book)
{
	struct pinfold_extract *extract = pinfold_alloc(1, sizeof(*extract));

	extract->path = pinfold_format(PINFOLD_LOG_DIR "/%u/%s" PINFOLD_LOG_SUFFIX, geteuid(),
				       label_name);
	extract->filter = (struct pinfold_review){ .facts = facts, .book = book };
	return extract;
}

void pinfold_extract_free(struct pinfold_extract *extract)
{
	pinfold_log_close(extract->log);
	pinfold_review_clear(&extract->filter);
	pinfold_buffer_clear(&extract->lines);
	json_decref(extract->record);
	free(extract->flags);
	free(extract->path);
	free(extract);
}

void pinfold_extract_follow_rules(struct pinfold_extract *extract)
{
	const struct pinfold_review old = extract->filter;
	char *flags __free = spell_flags(old.book);

	if (!extract->flags || !strcmp(flags, extract->flags))
		return;
	/* Changes that were passed over may be flagged now. */
	extract->is_partial = true;
	pinfold_buffer_clear(&extract->lines);
	free(pinfold_take(extract->flags));
	pinfold_review_clear(&extract->filter);
	extract->filter = (struct pinfold_review){ .facts = old.facts, .book = old.book };
}

static void set_aside(struct pinfold_extract *extract, const char *line)
{
	extract->is_partial |= extract->lines.length > LINES_BYTES_MAX;
	if (extract->is_partial)
		pinfold_buffer_clear(&extract->lines);
	else
		pinfold_buffer_add_word(&extract->lines, line);
}

/* Returns false, so that the line isn't parsed until the end. */
static bool sift(const struct pinfold_log_glance *glance, void *data)
{
	struct pinfold_extract *extract = data;

	if (!extract->is_partial && pinfold_review_wants(glance, &extract->filter))
		set_aside(extract, glance->line);
	return false;
}

/* On a full disk, the log may not exist yet. */
static int open_log(struct pinfold_extract *extract, struct pinfold_error *err)
{
	extract->log = extract->log ?: pinfold_log_open(extract->path, err);
	return extract->log ? 0 : -1;
}

int pinfold_extract_advance(struct pinfold_extract *extract, json_t **record,
			    struct pinfold_error *err)
{
	int more;

	if (open_log(extract, err))
		return -1;
	extract->flags = extract->flags ?: spell_flags(extract->filter.book);
	pinfold_log_filter(extract->log, sift, extract);
	more = pinfold_log_next(extract->log, record, err);
	if (more > 0)
		set_aside(extract, pinfold_log_line(extract->log));
	return more;
}

int pinfold_extract_next(struct pinfold_extract *extract, json_t **record,
			 struct pinfold_error *err)
{
	if (extract->is_partial)
		pinfold_log_close(pinfold_take(extract->log));
	extract->is_partial = false;

	if (extract->replayed < extract->lines.length) {
		const char *line = extract->lines.data + extract->replayed;

		extract->replayed += strlen(line) + 1;
		json_decref(extract->record);
		extract->record =
			json_loads(line, 0, NULL) ?:
				pinfold_must(json_pack("{ss si}", "op", "gap", "count", 1));
		*record = extract->record;
		return 1;
	}
	if (open_log(extract, err))
		return -1;
	pinfold_log_filter(extract->log, pinfold_review_wants, &extract->filter);
	return pinfold_log_next(extract->log, record, err);
}
