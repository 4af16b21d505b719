// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/store.h"

#include <fcntl.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/path.h"

#define TIME_DIGITS 19
#define HOUR (3600 * PINFOLD_NS_PER_SECOND)
#define DAY (24ULL * HOUR)
#define SMALL_BYTES 8192 /* of the store's folder itself: a hundred runs or more */
#define SWEPT "swept"

char *pinfold_store_name_run(const char *store, const char *label)
{
	return pinfold_format("%s/%0*ju-%s", store, TIME_DIGITS, (uintmax_t)pinfold_clock_wall_ns(),
			      label);
}

/* A run's age counts from its journal's last note, so that a long run isn't lost as it ends. */
static bool is_older_than(const struct pinfold_stored_run *run, uint64_t age)
{
	uint64_t limit = pinfold_clock_wall_ns() - age;
	char *journal __free = NULL;
	struct stat status;

	if (run->launched > limit)
		return false;
	journal = pinfold_path_join(run->folder, "journal");
	return stat(journal, &status) || pinfold_time_of(status.st_mtim) <= (int64_t)limit;
}

static bool has_expired(const struct pinfold_stored_run *run)
{
	struct pinfold_run_header header __run_header = {};

	if (!is_older_than(run, PINFOLD_STORE_DAYS * DAY))
		return false;
	pinfold_store_read_header(run, &header);
	return !header.in_use;
}

static void list(const char *store, bool expired, struct pinfold_stored_runs *runs)
{
	int folder __close = open(store, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct pinfold_strv names __strv = {};

	pinfold_path_list(folder, "/", SIZE_MAX, &names);
	pinfold_strv_sort(&names);
	pinfold_strv_for_each(name, &names) {
		struct pinfold_stored_run run;

		if (strspn(name, "0123456789") != TIME_DIGITS || name[TIME_DIGITS] != '-')
			continue;
		run.folder = pinfold_format("%s/%s", store, name);
		run.label = strrchr(run.folder, '/') + 1 + TIME_DIGITS + 1;
		run.launched = strtoull(name, NULL, 10);
		if (has_expired(&run) == expired)
			*pinfold_append(runs->items, runs->count) = run;
		else
			free(run.folder);
	}
}

void pinfold_store_list(const char *store, struct pinfold_stored_runs *runs)
{
	list(store, false, runs);
}

void pinfold_stored_runs_clear(struct pinfold_stored_runs *runs)
{
	while (runs->count)
		free(runs->items[--runs->count].folder);
	free(pinfold_take(runs->items));
}

void pinfold_store_read_header(const struct pinfold_stored_run *run,
			       struct pinfold_run_header *header)
{
	int folder __close = open(run->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct pinfold_journal journal __journal = PINFOLD_JOURNAL_INIT;
	const struct pinfold_note *first;
	struct pinfold_error err;
	int failed = pinfold_journal_open(&journal, folder, PINFOLD_JOURNAL_HEADER, &err);

	*header = (struct pinfold_run_header){ .in_use = pinfold_journal_is_locked(&journal) };
	header->too_new = failed && err.code == ENOTSUP;
	if (failed)
		return;
	first = pinfold_journal_next(&journal, NULL);
	header->workspace = pinfold_strdup(first->path);
	header->bytes = journal.bytes + journal.mapped_size;
	header->changed = journal.mapped_size > journal.size;
}

void pinfold_run_header_release(struct pinfold_run_header *header)
{
	free(pinfold_take(header->workspace));
}

static void remove_entries(int folder)
{
	struct pinfold_strv names __strv = {};

	pinfold_path_list(folder, "/", SIZE_MAX, &names);
	pinfold_strv_for_each(name, &names) {
		int inner __close = -1;

		if (!unlinkat(folder, name, 0) || errno != EISDIR)
			continue;
		inner = openat(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		remove_entries(inner);
		unlinkat(folder, name, AT_REMOVEDIR);
	}
}

/* The journal goes first, so that a run is never found with only some of its contents. */
static void remove_run(const struct pinfold_stored_run *run)
{
	int folder __close = open(run->folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	unlinkat(folder, "journal", 0);
	remove_entries(folder);
	rmdir(run->folder);
}

/* A large store is swept once an hour, so that a run's end doesn't slow down with their number. */
static bool is_sweep_due(const char *store)
{
	char *stamp __free = pinfold_path_join(store, SWEPT);
	struct stat status;

	if (stat(store, &status) || status.st_size <= SMALL_BYTES)
		return true;
	if (!stat(stamp, &status) &&
	    pinfold_clock_wall_ns() - pinfold_time_of(status.st_mtim) < (uint64_t)HOUR)
		return false;
	pinfold_file_replace(AT_FDCWD, stamp, 0600, "", 0);
	return true;
}

void pinfold_store_expire(const char *store)
{
	struct pinfold_stored_runs runs __stored_runs = {};

	if (is_sweep_due(store))
		list(store, true, &runs);
	for (size_t i = 0; i < runs.count; i++)
		remove_run(&runs.items[i]);
}

uint64_t pinfold_store_size(const char *store)
{
	return pinfold_store_trim(store, UINT64_MAX, UINT64_MAX, NULL);
}

uint64_t pinfold_store_trim(const char *store, uint64_t room, uint64_t limit, const char *spared)
{
	struct pinfold_stored_runs runs __stored_runs = {};
	struct pinfold_run_header *headers __free = NULL;
	uint64_t bytes = 0;

	pinfold_store_list(store, &runs);
	headers = pinfold_alloc(runs.count + 1, sizeof(*headers));
	for (size_t i = 0; i < runs.count; i++) {
		if (!spared || strcmp(runs.items[i].folder, spared))
			pinfold_store_read_header(&runs.items[i], &headers[i]);
		if (headers[i].bytes > limit && !is_older_than(&runs.items[i], DAY))
			headers[i].bytes = 0;
		bytes += headers[i].bytes;
	}
	for (size_t i = 0; i < runs.count; i++) {
		if (bytes > room && headers[i].bytes && !headers[i].in_use) {
			remove_run(&runs.items[i]);
			bytes -= headers[i].bytes;
		}
		pinfold_run_header_release(&headers[i]);
	}
	return bytes;
}
