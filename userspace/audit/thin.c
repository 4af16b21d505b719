// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/thin.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "audit/entry.h"
#include "audit/files.h"
#include "audit/lines.h"
#include "util/alloc.h"

#define ACL_NAME   "system.posix_acl_access"
#define DRAFT_NAME ".thinning"
#define FLOOD_REASON "too many denials: from here on, rotation keeps only a few for each rule"

/* Past the limit: how many different targets are kept for each rule and op. */
#define SAMPLES_MAX 16

struct thinning {
	struct pinfold_lines from;
	FILE *to;
	json_t *samples; /* for each rule and op, a set of targets; NULL below the limit */
	bool announced; /* a gap says where the sampling began */
};

static void thinning_clear(struct thinning *thinning)
{
	pinfold_lines_clear(&thinning->from);
	fclosep(&thinning->to);
	json_decref(thinning->samples);
}

/* A label can't make many of these: alerts are limited, and the rest are its owner's doing. */
static bool is_rare(const struct pinfold_raw_fields *record)
{
	return record->op == PINFOLD_OP_ALERT || pinfold_op_is(record->op, PINFOLD_CLASS_ACTION);
}

static bool is_routine(const struct pinfold_raw_fields *record)
{
	return pinfold_raw_equals(record->verdict, "allow") && !*record->watched &&
	       record->op != PINFOLD_OP_GAP;
}

/* Up to the closing quote of a JSON string. */
static int string_length(const char *value)
{
	const char *at = value + !!*value;

	while (*at && *at != '"')
		at += *at == '\\' && at[1] ? 2 : 1;
	return at - value;
}

/* Returns whether @record has become one of the @samples. */
static bool add_sample(json_t *samples, const struct pinfold_raw_fields *record)
{
	char *kind __free = pinfold_format("%.*s%.*s", string_length(record->rule), record->rule,
					   string_length(record->op_name), record->op_name);
	json_t *targets = json_object_get(samples, kind);
	size_t count = json_object_size(targets);

	if (count == SAMPLES_MAX)
		return false;
	if (!targets) {
		targets = pinfold_must(json_object());
		json_object_set_new_nocheck(samples, kind, targets);
	}
	json_object_setn_new_nocheck(targets, record->target, string_length(record->target),
				     json_true());
	return json_object_size(targets) > count;
}

static int open_file(struct pinfold_lines *lines, const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return -1;
	pinfold_lines_start(lines, file, 0);
	lines->complete = true;
	return 0;
}

/* The files themselves say which samples there are, so a restart of the recorder changes nothing. */
static void recall_samples(struct thinning *thinning, const char *path)
{
	if (open_file(&thinning->from, path))
		return;
	while (pinfold_lines_next(&thinning->from) > 0) {
		add_sample(thinning->samples, &thinning->from.raw);
		if (thinning->from.raw.op == PINFOLD_OP_GAP &&
		    strstr(thinning->from.text, FLOOD_REASON))
			thinning->announced = true;
	}
}

/* Puts a gap in the place of the latest record, the first to be dropped for the limit. */
static void announce(struct thinning *thinning)
{
	json_auto_t *record = json_loads(thinning->from.text, 0, NULL);
	struct pinfold_buffer scratch __buffer = {}, line __buffer = {};
	struct pinfold_entry dropped;

	if (!record)
		return;
	pinfold_entry_from_json(&dropped, record, &scratch);
	pinfold_entry_write_gap(&dropped, dropped.seq, 1, FLOOD_REASON, &line);
	fputs(pinfold_buffer_text(&line), thinning->to);
	thinning->announced = true;
}

static int copy_kept(struct thinning *thinning)
{
	const struct pinfold_raw_fields *record = &thinning->from.raw;
	int more;

	while ((more = pinfold_lines_next(&thinning->from)) > 0) {
		bool rare = is_rare(record);

		if (!rare && is_routine(record))
			continue;
		if (rare || !thinning->samples || add_sample(thinning->samples, record))
			fprintf(thinning->to, "%s\n", thinning->from.text);
		else if (!thinning->announced)
			announce(thinning);
	}
	return more < 0 || fflush(thinning->to) || ferror(thinning->to) ? -1 : 0;
}

/* A thinned file is marked by being read-only. */
static bool is_thinned(const struct stat *status)
{
	return !(status->st_mode & 0200);
}

static int finish_draft(int from, int to)
{
	char acl[1024];
	ssize_t size = fgetxattr(from, ACL_NAME, acl, sizeof(acl));
	struct stat status;

	if (size > 0 && fsetxattr(to, ACL_NAME, acl, size, 0))
		return -1;
	return fstat(from, &status) || fchmod(to, status.st_mode & 0444) || fsync(to) ? -1 : 0;
}

static int thin_file(struct thinning *thinning, const char *path, const char *draft)
{
	int fd;

	unlink(draft);
	if (open_file(&thinning->from, path))
		return -1;
	fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return -1;
	thinning->to = pinfold_must(fdopen(fd, "w"));
	if (copy_kept(thinning))
		return -1;
	if (!ftello(thinning->to))
		return unlink(path);
	return finish_draft(fileno(thinning->from.file), fd) ?: rename(draft, path);
}

int pinfold_thin_oldest(const char *path, size_t spared, off_t limit, struct pinfold_error *err)
{
	struct pinfold_segments segments __segments = pinfold_segments_list(path);
	struct thinning thinning __cleanup(thinning_clear) = {};
	char *copy __free = pinfold_strdup(path);
	char *draft __free = pinfold_format("%s/" DRAFT_NAME, dirname(copy));
	off_t kept = 0;

	for (size_t i = 1; i + spared < segments.count; i++) {
		char *segment __free = pinfold_segment_path(path, segments.numbers[i]);
		struct stat status;

		if (stat(segment, &status))
			continue;
		if (kept >= limit && !thinning.samples)
			thinning.samples = pinfold_must(json_object());
		if (!is_thinned(&status)) {
			int result = 1;

			if (thin_file(&thinning, segment, draft))
				result = pinfold_error_errno(err, "can't thin %s", segment);
			unlink(draft);
			return result;
		}
		if (thinning.samples)
			recall_samples(&thinning, segment);
		kept += status.st_size;
	}
	return 0;
}
