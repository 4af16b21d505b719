// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/log.h"

#include <sys/stat.h>

#include "audit/entry.h"
#include "audit/files.h"
#include "audit/lines.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/places.h"
#include "util/text.h"

struct pinfold_log {
	char *path;
	struct pinfold_lines lines;
	unsigned long segment; /* the number that the open file has, or will get */
	bool denied_only;
	pinfold_log_predicate *wanted;
	void *wanted_data;
	bool begun; /* a record has been read */
	bool ended;
	uint64_t seq; /* of the last record */
	char *damage; /* "FILE:LINE" of the first damage since then, or NULL */
	bool reported; /* @damage has been reported in a gap */
	bool held; /* a record has been read, but a gap was returned in its place */
	const char *text;
	struct pinfold_buffer gap;
	json_t *record;
};

static int open_next_file(struct pinfold_log *log, struct pinfold_error *err)
{
	/* Open the live file before listing the rotated ones, or a rotation could hide a file. */
	FILE *file __fclose = fopen(log->path, "re");
	int code = errno;
	struct pinfold_segments segments __segments = pinfold_segments_list(log->path);
	unsigned long number = log->segment + 1;
	bool complete = false;

	for (size_t i = 0; i < segments.count && !complete; i++) {
		char *path __free = pinfold_segment_path(log->path, segments.numbers[i]);
		FILE *rotated = segments.numbers[i] < number ? NULL : fopen(path, "re");

		if (rotated) {
			fclosep(&file);
			file = rotated;
			number = segments.numbers[i];
			complete = true;
		}
	}
	if (!file)
		return pinfold_error_code(err, code, "can't read %s: %s", log->path,
					  strerror(code));
	pinfold_lines_start(&log->lines, pinfold_take(file), 0);
	log->lines.complete = complete;
	log->lines.copy = !pinfold_text_starts(log->path, PINFOLD_LOG_DIR "/");
	log->segment = number;
	return 0;
}

static struct pinfold_log *open_after(const char *path, unsigned long segment,
				      struct pinfold_error *err)
{
	struct pinfold_log *log __log = pinfold_alloc(1, sizeof(*log));

	log->path = pinfold_strdup(path);
	log->segment = segment;
	return open_next_file(log, err) ? NULL : pinfold_take(log);
}

struct pinfold_log *pinfold_log_open(const char *path, struct pinfold_error *err)
{
	return open_after(path, 0, err);
}

struct pinfold_log *pinfold_log_open_recent(const char *path, struct pinfold_error *err)
{
	struct pinfold_segments segments __segments = pinfold_segments_list(path);

	return open_after(path, segments.count ? segments.numbers[segments.count - 1] - 1 : 0, err);
}

struct pinfold_log *pinfold_log_open_label(const char *label, struct pinfold_error *err)
{
	char *path __free = pinfold_log_find(label, err);

	return path ? pinfold_log_open(path, err) : NULL;
}

void pinfold_log_close(struct pinfold_log *log)
{
	if (!log)
		return;
	pinfold_lines_clear(&log->lines);
	json_decref(log->record);
	pinfold_buffer_clear(&log->gap);
	free(log->damage);
	free(log->path);
	free(log);
}

void pinfold_log_denied_only(struct pinfold_log *log)
{
	log->denied_only = true;
}

void pinfold_log_filter(struct pinfold_log *log, pinfold_log_predicate *wanted, void *data)
{
	pinfold_log_denied_only(log);
	log->wanted = wanted;
	log->wanted_data = data;
}

/*
 * Whether the open file was rotated. If it is unlinked, thinning replaced it after a rotation,
 * or else the whole log was removed.
 */
static bool was_rotated(const struct pinfold_log *log)
{
	char *path __free = pinfold_segment_path(log->path, log->segment);
	struct stat ours, named;

	if (fstat(fileno(log->lines.file), &ours))
		return false;
	return ours.st_nlink ? !stat(path, &named) && named.st_ino == ours.st_ino :
			       log->segment > 1;
}

static void note_damage(struct pinfold_log *log, unsigned long line)
{
	bool rotated = log->lines.complete;

	if (log->damage && !log->reported)
		return;
	free(log->damage);
	log->damage = pinfold_format("%s%s%.0lu:%lu", log->path, rotated ? "." : "",
				     rotated ? log->segment : 0, line);
	log->reported = false;
}

static int next_line(struct pinfold_log *log, struct pinfold_error *err)
{
	for (;;) {
		int result = pinfold_lines_next(&log->lines);

		if (log->lines.damaged)
			note_damage(log, log->lines.damaged);
		log->lines.damaged = 0;
		if (result < 0 && errno != EILSEQ)
			return pinfold_error_errno(err, "can't read %s", log->path);
		if (result > 0)
			return 1;
		if (log->lines.complete) {
			if (open_next_file(log, err))
				return err->code == ENOENT ? 0 : -1;
		} else if (was_rotated(log)) {
			/* More may have been written just before, so read to the end again. */
			log->lines.complete = true;
		} else {
			return 0;
		}
	}
}

static bool is_routine(const struct pinfold_raw_fields *line)
{
	return pinfold_raw_equals(line->verdict, "allow") && line->op != PINFOLD_OP_GAP &&
	       line->op != PINFOLD_OP_ALERT;
}

/* Copies a JSON string, unless it has an escape or doesn't fit. */
static bool copy_plain(const char *json, char *to, size_t size)
{
	size_t length = *json == '"' ? strcspn(++json, "\"\\") : size;

	if (length >= size || json[length] != '"')
		return false;
	*(char *)mempcpy(to, json, length) = '\0';
	return true;
}

static bool is_wanted(const struct pinfold_log *log, const struct pinfold_raw_fields *line,
		      bool after_gap)
{
	char target[PINFOLD_PATH_MAX + 1];

	if (!log->denied_only || !is_routine(line))
		return true;
	if (!log->wanted)
		return false;
	if (after_gap || *line->watched || !copy_plain(line->target, target, sizeof(target)))
		return true;
	return log->wanted(&(struct pinfold_log_glance){ line->op, target,
							 line->time + (*line->time == '"'),
							 *line->dir == 't', log->lines.text },
			   log->wanted_data);
}

/* Makes @text the current record. Returns false if it isn't JSON. */
static bool parse(struct pinfold_log *log, const char *text)
{
	json_t *record = json_loads(text, 0, NULL);

	if (!record)
		return false;
	json_decref(log->record);
	log->record = record;
	log->text = text;
	return true;
}

/* Makes the log's record a gap of @count events up to @seq. */
static void make_gap(struct pinfold_log *log, uint64_t seq, uint64_t count)
{
	char *damaged __free = log->damage ? pinfold_format("%s is damaged", log->damage) : NULL;
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry near;

	pinfold_entry_from_json(&near, log->record, &scratch);
	log->gap.length = 0;
	pinfold_entry_write_gap(&near, seq, count, damaged ?: "dropped when the log was rotated",
				&log->gap);
	log->gap.length--;
	parse(log, pinfold_buffer_text(&log->gap));
}

/* Replaces the record that has just been parsed with a gap, if one belongs before it. */
static bool put_gap_first(struct pinfold_log *log)
{
	bool gap = log->lines.raw.op == PINFOLD_OP_GAP;
	uint64_t seq = pinfold_json_integer(log->record, "seq");
	uint64_t first = seq - (gap ? pinfold_json_integer(log->record, "count") - 1 : 0);
	uint64_t expected = log->begun ? log->seq + 1 : 0;

	if (first > expected && first <= seq + 1)
		make_gap(log, first - 1, first - expected);
	else if (log->begun && log->damage && !log->reported)
		make_gap(log, log->seq, 0);
	else
		return false;
	return true;
}

/* Returns whether the latest line yields something to return: its record, or a gap before it. */
static bool take_line(struct pinfold_log *log)
{
	const struct pinfold_raw_fields *line = &log->lines.raw;
	uint64_t seq = strtoull(line->seq, NULL, 10);
	/* A single file may be an extract, in which a jump in the numbers means nothing. */
	bool suspect = !log->held &&
		       (log->damage || (log->begun && log->segment > 1 && seq > log->seq + 1));
	bool wanted = is_wanted(log, line, suspect || log->held);

	log->held = false;
	if ((wanted || suspect) && !parse(log, log->lines.text)) {
		note_damage(log, log->lines.number);
		return false;
	}
	log->held = suspect && put_gap_first(log);
	free(pinfold_take(log->damage));
	log->begun = true;
	log->seq = seq;
	log->ended = !log->held && line->op == PINFOLD_OP_END;
	return log->held || wanted;
}

/* Reports damage at the end of the log. No record follows, so the gap's size is unknown. */
static int report_last_damage(struct pinfold_log *log, struct pinfold_error *err)
{
	if (log->damage && !log->begun)
		return pinfold_error_code(
			err, EINVAL,
			"%s: not an audit record, and none follows: a log is JSON Lines in UTF-8",
			log->damage);
	if (!log->damage || log->reported || log->ended)
		return 0;
	make_gap(log, log->seq, 0);
	log->reported = true;
	return 1;
}

int pinfold_log_next(struct pinfold_log *log, json_t **record, struct pinfold_error *err)
{
	int result;

	do
		result = log->held ? 1 : next_line(log, err);
	while (result > 0 && !take_line(log));
	if (!result)
		result = report_last_damage(log, err);
	*record = log->record;
	return result;
}

const char *pinfold_log_line(const struct pinfold_log *log)
{
	return log->text;
}

bool pinfold_log_ended(const struct pinfold_log *log)
{
	return log->ended;
}
