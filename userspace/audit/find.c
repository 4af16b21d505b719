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

static char *find_newest(struct pinfold_error *err)
{
	char *pattern __free = pinfold_format(PINFOLD_LOG_DIR "/%u/*" PINFOLD_LOG_SUFFIX, getuid());
	glob_t found __cleanup(globfree) = {};
	const char *newest = NULL;
	double latest = 0;

	if (glob(pattern, GLOB_ERR, NULL, &found) == GLOB_ABORTED && errno != ENOENT) {
		pinfold_error_errno(err, "can't read " PINFOLD_LOG_DIR "/%u", getuid());
		return NULL;
	}
	for (size_t i = 0; i < found.gl_pathc; i++) {
		double time = begun(found.gl_pathv[i]);

		if (time >= latest) {
			latest = time;
			newest = found.gl_pathv[i];
		}
	}
	if (!newest)
		pinfold_error_code(err, ENOENT, "you have no label yet; 'pinfold run' starts one");
	return newest ? pinfold_strdup(newest) : NULL;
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
