// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/retention.h"

#include <sys/stat.h>
#include <time.h>

#include "audit/files.h"
#include "audit/thin.h"
#include "util/alloc.h"
#include "util/text.h"

/* A run reads its log for the closing summary just after the label has ended. */
#define GRACE_SECONDS 60

/* One label's denials get a quarter of the user's room, so a flood doesn't evict every log. */
#define DENIALS_SHARE 4

struct log {
	char *path;
	time_t changed;
};

struct survey {
	struct log *logs;
	size_t count;
	off_t size;
};

static int by_age(const void *a, const void *b)
{
	const struct log *left = a, *right = b;

	return (left->changed > right->changed) - (left->changed < right->changed);
}

static struct survey take_survey(const char *folder)
{
	DIR *dir __closedir = opendir(folder);
	struct survey survey = {};
	struct dirent *file;
	struct stat status;

	while (dir && (file = readdir(dir))) {
		if (!strstr(file->d_name, PINFOLD_LOG_SUFFIX) ||
		    fstatat(dirfd(dir), file->d_name, &status, 0))
			continue;
		survey.size += status.st_size;
		if (pinfold_text_ends(file->d_name, PINFOLD_LOG_SUFFIX))
			*pinfold_append(survey.logs, survey.count) = (struct log){
				pinfold_format("%s/%s", folder, file->d_name), status.st_mtime
			};
	}
	if (survey.count)
		qsort(survey.logs, survey.count, sizeof(*survey.logs), by_age);
	return survey;
}

static void remove_file(struct survey *survey, const char *path)
{
	struct stat status;

	if (!stat(path, &status) && !unlink(path))
		survey->size -= status.st_size;
}

static void remove_segment(struct survey *survey, const char *log, unsigned long number)
{
	char *path __free = pinfold_segment_path(log, number);

	remove_file(survey, path);
}

/* Backwards, since the first of the files is how the others are found. */
static void remove_log(struct survey *survey, const char *path)
{
	struct pinfold_segments segments __segments = pinfold_segments_list(path);

	while (segments.count--)
		remove_segment(survey, path, segments.numbers[segments.count]);
	remove_file(survey, path);
}

int pinfold_retention_thin(const struct pinfold_retention *retention, const char *path,
			   size_t spared, struct pinfold_error *err)
{
	return pinfold_thin_oldest(path, spared, retention->size / DENIALS_SHARE, err);
}

bool pinfold_retention_apply(const struct pinfold_retention *retention, const char *folder,
			     const struct pinfold_strv *live)
{
	struct survey survey = take_survey(folder);
	size_t left = survey.count;
	time_t now = time(NULL);
	struct pinfold_error ignored;
	bool thinned = false;

	for (size_t i = 0; i < survey.count; i++) {
		time_t age = now - survey.logs[i].changed;

		if (age < GRACE_SECONDS || (survey.size <= retention->size &&
					    left <= retention->logs && age <= retention->seconds))
			break;
		if (!pinfold_strv_contains(live, survey.logs[i].path)) {
			remove_log(&survey, survey.logs[i].path);
			left--;
		}
	}
	for (size_t i = 0; i < survey.count; i++) {
		if (!thinned && survey.size > retention->size)
			thinned = pinfold_retention_thin(retention, survey.logs[i].path, 1,
							 &ignored) > 0;
		free(survey.logs[i].path);
	}
	free(survey.logs);
	return thinned;
}
