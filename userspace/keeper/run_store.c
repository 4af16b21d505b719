// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/run_store.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/statvfs.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/text.h"
#include "versions/contents.h"
#include "versions/store.h"

#define FILE_SHARE 4 /* one copy may take a quarter of the store */
/* No middle version is kept on a disk that has less free than both of these. */
#define SPARE_SHARE 20
#define SPARE_BYTES (1ULL << 30)
#define REREAD_MS 1000

#define WAY_OUT "or list the path under files.disposable in the policy"

static int open_run(struct pinfold_run_store *store)
{
	if (store->journal.fd >= 0)
		return 0;
	if (store->run < 0) {
		if (mkdir(store->folder, 0700) && errno != EEXIST &&
		    (pinfold_path_make_parents(store->folder) || mkdir(store->folder, 0700)))
			return -1;
		store->run = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	}
	return store->run < 0 ? -1 : pinfold_journal_create(&store->journal, store->run);
}

void pinfold_run_store_start(struct pinfold_run_store *store)
{
	struct pinfold_error ignored;

	store->run = -1;
	store->journal = (struct pinfold_journal)PINFOLD_JOURNAL_INIT;
	pinfold_run_store_number(store);
	pinfold_journal_add(&store->journal, PINFOLD_NOTE_WORKSPACE, 0, store->workspace,
			    &store->about);
	pinfold_run_store_write(store, &ignored);
	store->start_size = store->journal.size;
	store->synced_size = store->journal.size;
}

void pinfold_run_store_release(struct pinfold_run_store *store)
{
	pinfold_syncer_finish(&store->syncer);
	pinfold_journal_close(&store->journal);
	pinfold_closep(&store->run);
	pinfold_version_release(&store->about);
	free(pinfold_take(store->contents));
	free(pinfold_take(store->folder));
}

uint64_t pinfold_run_store_number(struct pinfold_run_store *store)
{
	pinfold_append(store->contents, store->content_count)->state = PINFOLD_CONTENT_IN_PLACE;
	return store->content_count - 1;
}

static void count(struct pinfold_run_store *store, const struct pinfold_stored_content *content,
		  int sign)
{
	int64_t size = sign * (int64_t)content->size;

	store->bytes += size;
	if (!content->first)
		store->middle_bytes += size;
	else if (content->state == PINFOLD_CONTENT_COPIED)
		store->first_copy_bytes += size;
}

static void set_content(struct pinfold_run_store *store, uint64_t number,
			struct pinfold_stored_content new)
{
	count(store, &store->contents[number], -1);
	store->contents[number] = new;
	count(store, &new, 1);
}

void pinfold_run_store_make_first(struct pinfold_run_store *store, uint64_t number)
{
	struct pinfold_stored_content content = store->contents[number];

	content.first = true;
	set_content(store, number, content);
}

void pinfold_run_store_drop(struct pinfold_run_store *store, uint64_t number,
			    enum pinfold_content_state state)
{
	const struct pinfold_stored_content *content = &store->contents[number];

	if (content->state == PINFOLD_CONTENT_LINKED || content->state == PINFOLD_CONTENT_COPIED)
		pinfold_content_remove(store->run, number);
	set_content(store, number, (struct pinfold_stored_content){ 0, state, content->first });
}

/* Returns whether that made any room. */
static bool drop_middle_versions(struct pinfold_run_store *store)
{
	if (!store->middle_bytes)
		return false;
	for (size_t number = 1; number < store->content_count; number++)
		if (!store->contents[number].first)
			pinfold_run_store_drop(store, number, PINFOLD_CONTENT_GONE);
	pinfold_journal_add(&store->journal, PINFOLD_NOTE_DROPPED, 0, store->workspace, NULL);
	return true;
}

static bool is_full(int error)
{
	return error == ENOSPC || error == EDQUOT;
}

static int explain(const struct pinfold_run_store *store, struct pinfold_error *why)
{
	char *limit __free = NULL;

	if (is_full(errno))
		return pinfold_error_code(
			why, errno,
			"it can't be kept for undo, since the disk of %s is full; free some space, " WAY_OUT,
			store->store);
	if (errno != EFBIG)
		return pinfold_error_errno(why, "it can't be kept for undo");
	limit = pinfold_text_size(store->limit);
	return pinfold_error_code(
		why, EFBIG,
		"it is too large to keep for undo: a run's copies may take %s, and one a quarter of that; raise limits.versions, " WAY_OUT,
		limit);
}

int pinfold_run_store_write(struct pinfold_run_store *store, struct pinfold_error *why)
{
	do {
		if (!open_run(store) && !pinfold_journal_write(&store->journal))
			return 0;
	} while (is_full(errno) && drop_middle_versions(store));
	return explain(store, why);
}

/* Other runs go first. Links to first versions may leave the store past its size. */
static void make_room(struct pinfold_run_store *store)
{
	uint64_t own = store->bytes + store->journal.size, now = pinfold_clock_ms();

	if (!store->others_read ||
	    (store->other_bytes && own + store->other_bytes > store->limit &&
	     (!store->others_in_use || now - store->others_read > REREAD_MS))) {
		uint64_t room = store->limit - MIN(own, store->limit);

		store->other_bytes = pinfold_store_trim(store->store, room, store->limit,
							store->folder);
		store->others_in_use = store->other_bytes > room;
		store->others_read = now;
	}
	if (own + store->other_bytes > store->limit)
		drop_middle_versions(store);
}

static bool has_room_for_middle(const struct pinfold_run_store *store, uint64_t size)
{
	struct statvfs disk;

	return store->bytes - store->middle_bytes + size <= store->limit &&
	       !fstatvfs(store->run, &disk) &&
	       disk.f_bavail >= MIN(disk.f_blocks / SPARE_SHARE, SPARE_BYTES / disk.f_frsize);
}

static int store_file(struct pinfold_run_store *store, uint64_t number,
		      struct pinfold_source_file file, bool may_link)
{
	struct pinfold_stored_content new = store->contents[number];
	uint64_t copies = store->limit - MIN(store->first_copy_bytes, store->limit);
	int fd __close = -1;

	new.size = file.status->size;
	if (may_link && !pinfold_content_link(store->run, number, file.folder, file.name)) {
		new.state = PINFOLD_CONTENT_LINKED;
	} else {
		fd = new.state == PINFOLD_CONTENT_LINKED ?
			     pinfold_content_open(store->run, number) :
			     pinfold_version_open(file.folder, file.name, file.status->inode);
		if (fd < 0 || pinfold_content_copy(store->run, number, fd,
						   MIN(store->limit / FILE_SHARE, copies)))
			return -1;
		new.state = PINFOLD_CONTENT_COPIED;
	}
	pinfold_syncer_add(&store->syncer, number, new.state == PINFOLD_CONTENT_COPIED);
	set_content(store, number, new);
	return 0;
}

int pinfold_run_store_take(struct pinfold_run_store *store, uint64_t number,
			   struct pinfold_source_file file, bool may_link,
			   struct pinfold_error *why)
{
	if (!store->contents[number].first) {
		if (!has_room_for_middle(store, file.status->size) ||
		    store_file(store, number, file, may_link))
			pinfold_run_store_drop(store, number, PINFOLD_CONTENT_GONE);
	} else {
		while (store_file(store, number, file, may_link))
			if (!is_full(errno) || !drop_middle_versions(store))
				return explain(store, why);
	}
	make_room(store);
	return 0;
}

void pinfold_run_store_sync(struct pinfold_run_store *store)
{
	if (store->journal.fd < 0 || store->journal.size == store->synced_size)
		return;
	pinfold_journal_set_bytes(&store->journal, store->bytes);
	pinfold_syncer_begin(&store->syncer, store->run, store->journal.fd);
	store->synced_size = store->journal.size;
}
