// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a label's log by the label's name, or the caller's newest log. */
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "audit/files.h"
#include "audit/log.h"
#include "util/alloc.h"
#include "util/places.h"

/*
 * When the log was created. The newest label is the one that started last, not the one that
 * wrote last.
 */
static double begun(const char *path)
{
	char *first __free = pinfold_segment_path(path, 1);
	struct statx_timestamp *time;
	struct statx status;

	if (statx(AT_FDCWD, first, 0, STATX_BTIME | STATX_MTIME, &status) &&
	    statx(AT_FDCWD, path, 0, STATX_BTIME | STATX_MTIME, &status))
		return 0;
	time = status.stx_mask & STATX_BTIME ? &status.stx_btime : &status.stx_mtime;
	return time->tv_sec + time->tv_nsec / 1e9;
}

struct dated {
	double time;
	const char *path;
};

static int by_time(const void *a, const void *b)
{
	const struct dated *one = a, *other = b;

	return (one->time > other->time) - (one->time < other->time) ?:
								       strcmp(one->path, other->path);
}

int pinfold_log_list(struct pinfold_strv *paths, struct pinfold_error *err)
{
	char *pattern __free = pinfold_format(PINFOLD_LOG_DIR "/%u/*" PINFOLD_LOG_SUFFIX, getuid());
	glob_t found __cleanup(globfree) = {};
	struct dated *logs __free = NULL;

	if (glob(pattern, GLOB_ERR | GLOB_NOSORT, NULL, &found) == GLOB_ABORTED && errno != ENOENT)
		return pinfold_error_errno(err, "can't read " PINFOLD_LOG_DIR "/%u", getuid());
	logs = pinfold_alloc(found.gl_pathc + 1, sizeof(*logs));
	for (size_t i = 0; i < found.gl_pathc; i++)
		logs[i] = (struct dated){ begun(found.gl_pathv[i]), found.gl_pathv[i] };
	qsort(logs, found.gl_pathc, sizeof(*logs), by_time);
	for (size_t i = 0; i < found.gl_pathc; i++)
		pinfold_strv_add(paths, logs[i].path);
	return 0;
}

static char *find_newest(struct pinfold_error *err)
{
	struct pinfold_strv paths __strv = {};

	if (pinfold_log_list(&paths, err))
		return NULL;
	if (!paths.count)
		pinfold_error_code(err, ENOENT, "you have no label yet; 'pinfold run' starts one");
	return paths.count ? pinfold_strdup(paths.items[paths.count - 1]) : NULL;
}

static char *find_among_users(const char *label, struct pinfold_error *err)
{
	char *pattern __free = pinfold_format(PINFOLD_LOG_DIR "/%s%s" PINFOLD_LOG_SUFFIX,
					      strchr(label, '/') ? "" : "*/", label);
	glob_t found __cleanup(globfree) = {};

	glob(pattern, 0, NULL, &found);
	if (found.gl_pathc == 1)
		return pinfold_strdup(found.gl_pathv[0]);
	if (found.gl_pathc)
		pinfold_error_code(err, ENOTUNIQ, "several users have a label '%s'; say UID/%s",
				   label, label);
	return NULL;
}

char *pinfold_log_find(const char *label, struct pinfold_error *err)
{
	char *path __free = NULL;

	if (!label)
		return find_newest(err);
	path = pinfold_format(PINFOLD_LOG_DIR "/%u/%s" PINFOLD_LOG_SUFFIX, getuid(), label);
	/* Any error other than ENOENT is reported when the log is opened. */
	if (!strchr(label, '/') && (!access(path, F_OK) || errno != ENOENT))
		return pinfold_take(path);
	pinfold_error_code(err, ENOENT, "there is no log of a label '%s'", label);
	return getuid() ? NULL : find_among_users(label, err);
}
