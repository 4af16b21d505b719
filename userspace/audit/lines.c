// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/lines.h"

#include <jansson.h>

#include "audit/files.h"
#include "util/alloc.h"
#include "util/text.h"

/* Marks the start of a record. It can't occur inside a string, where quotes are escaped. */
#define RECORD_START "{\"v\":1,\"time\":"
#define BOM	     "\xef\xbb\xbf"

/* A file with no record in this many bytes isn't a log. It could be endless, like /dev/zero. */
#define PREAMBLE_MAX (16 << 20)

void pinfold_lines_start(struct pinfold_lines *lines, FILE *file, off_t offset)
{
	char *buffer = lines->buffer ?: pinfold_resize(NULL, PINFOLD_LINE_MAX, 1);

	fclosep(&lines->file);
	*lines = (struct pinfold_lines){ .file = file, .offset = offset, .buffer = buffer };
}

void pinfold_lines_clear(struct pinfold_lines *lines)
{
	fclosep(&lines->file);
	free(lines->buffer);
}

/* As fgets(), but returns the length, since the line may have NULs in it. */
static size_t get_line(struct pinfold_lines *lines)
{
	char *newline;

	clearerr(lines->file);
	if (!fgets(lines->buffer, PINFOLD_LINE_MAX, lines->file))
		return 0;
	if (feof(lines->file) || ferror(lines->file)) {
		off_t end = ftello(lines->file);

		if (end < lines->offset || end - lines->offset >= PINFOLD_LINE_MAX)
			return strlen(lines->buffer);
		return end - lines->offset;
	}
	newline = memchr(lines->buffer, '\n', PINFOLD_LINE_MAX - 1);
	return newline ? newline + 1 - lines->buffer : PINFOLD_LINE_MAX - 1;
}

static bool parses(const char *text)
{
	json_auto_t *record = json_loads(text, 0, NULL);

	return record;
}

static int read_line(struct pinfold_lines *lines)
{
	size_t length = get_line(lines);
	char *line = lines->buffer;

	if (ferror(lines->file))
		return -1;
	if (!length)
		return 0;
	if (feof(lines->file) && !lines->complete && !(lines->copy && parses(line))) {
		/* The recorder will finish this line or rewrite it, so read it again later. */
		fseeko(lines->file, lines->offset, SEEK_SET);
		fflush(lines->file);
		return 0;
	}
	lines->offset += length;
	lines->number++;
	while (length && line[length - 1] && strchr(" \t\r\n", line[length - 1]))
		line[--length] = '\0';
	lines->end = line + length;
	lines->rest = pinfold_text_starts(line, BOM) ? line + strlen(BOM) : line;
	return 1;
}

/*
 * Sets *@value if @key ends at @colon. The first match wins, since a record's own keys come
 * before those of any nested object.
 */
static inline void take_value(const char **value, const char *key, const char *text,
			      const char *colon)
{
	size_t length = strlen(key);

	if (**value || (size_t)(colon - text) < length || memcmp(colon - length, key, length))
		return;
	for (*value = colon + 1; **value == ' '; ++*value)
		continue;
}

/*
 * Fills in @found, and returns the end of the record at @text: a NUL, or the start of the next
 * record. It scans the text once, because a strstr() for each key is too slow.
 */
static char *find_fields(char *text, struct pinfold_raw_fields *found)
{
	const ptrdiff_t first_colon = strlen("{\"v\"");
	char *colon;

	*found = (struct pinfold_raw_fields){ "", "", "", "", "", "", "", "", PINFOLD_OP_UNKNOWN };
	for (colon = strchrnul(text, ':'); *colon; colon = strchrnul(colon + 1, ':')) {
		if (colon - text > first_colon && colon[-first_colon] == '{' &&
		    pinfold_text_starts(colon - first_colon, RECORD_START))
			return colon - first_colon;
		take_value(&found->time, "\"time\"", text, colon);
		take_value(&found->seq, "\"seq\"", text, colon);
		take_value(&found->op_name, "\"op\"", text, colon);
		take_value(&found->target, "\"target\"", text, colon);
		take_value(&found->verdict, "\"verdict\"", text, colon);
		take_value(&found->rule, "\"rule\"", text, colon);
		take_value(&found->dir, "\"dir\"", text, colon);
		take_value(&found->watched, "\"watched\"", text, colon);
	}
	return colon;
}

/* Takes the next piece of the line, and returns whether it has the shape of a record. */
static bool take_piece(struct pinfold_lines *lines)
{
	char *text = lines->rest, *end;
	const char *op;

	if (lines->cut)
		*text = '{';
	end = find_fields(text, &lines->raw);
	lines->cut = *end;
	*end = '\0';
	lines->rest = end == text ? end + 1 : end;
	if (end == text || end[-1] != '}' || text[strspn(text, " \t")] != '{')
		return false;
	op = lines->raw.op_name;
	if (*op++ == '"')
		lines->raw.op = pinfold_op_parse(op, strchrnul(op, '"') - op);
	lines->text = text;
	return true;
}

int pinfold_lines_next(struct pinfold_lines *lines)
{
	while (!lines->copy || lines->text || lines->offset < PREAMBLE_MAX) {
		if (lines->rest == lines->end) {
			int result = read_line(lines);

			if (result <= 0)
				return result;
		} else if (take_piece(lines)) {
			return 1;
		} else if (!lines->damaged) {
			lines->damaged = lines->number;
		}
	}
	errno = EILSEQ;
	return -1;
}

bool pinfold_raw_equals(const char *value, const char *word)
{
	return *value == '"' && pinfold_text_starts(value + 1, word) &&
	       value[1 + strlen(word)] == '"';
}
