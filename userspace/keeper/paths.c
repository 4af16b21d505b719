// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/paths.h"

#include <fcntl.h>
#include <search.h>
#include <sys/param.h>
#include <sys/sysmacros.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"
#include "versions/digest.h"

#define PATHS_MAX (4 << 20)
#define POLLS_MAX 64
#define POLL_MS_MAX 250
#define FDINFO_MAX 4096

/* A path gets a middle version at most this often, and a large file's copies take 1 MB a second. */
#define STEP_MS 2000
#define COPY_BYTES_PER_MS 1000

struct pinfold_kept_path {
	TAILQ_ENTRY(pinfold_kept_path) link;
	const char *path; /* follows the struct */
	struct pinfold_version after; /* what the label left there */
	uint64_t kept_at; /* when it last got a version, in milliseconds */
	uint64_t opened_at, poll_at; /* likewise, while it is open */
	unsigned int calls; /* that may be changing it */
	bool has_held; /* one of its versions is more than nothing */
	bool lent;
	bool is_open; /* @after is in the list of open files, and only its inode counts */
};

static int by_path(const void *a, const void *b)
{
	const struct pinfold_kept_path *left = a, *right = b;

	return strcmp(left->path, right->path);
}

static void free_path(void *data)
{
	struct pinfold_kept_path *kept = data;

	pinfold_version_release(&kept->after);
	free(kept);
}

void pinfold_paths_init(struct pinfold_paths *paths, struct pinfold_tree *tree,
			struct pinfold_inodes *inodes)
{
	*paths = (struct pinfold_paths){ .tree = tree, .inodes = inodes };
	TAILQ_INIT(&paths->open);
}

void pinfold_paths_clear(struct pinfold_paths *paths)
{
	tdestroy(pinfold_take(paths->by_path), free_path);
}

static struct pinfold_kept_path *find(const struct pinfold_paths *paths, const char *path)
{
	struct pinfold_kept_path **found = tfind(&(struct pinfold_kept_path){ .path = path },
						 &paths->by_path, by_path);

	return found ? *found : NULL;
}

bool pinfold_paths_has(const struct pinfold_paths *paths, const char *path)
{
	return find(paths, path);
}

static struct pinfold_kept_path *add(struct pinfold_paths *paths, const char *path)
{
	struct pinfold_kept_path *kept = pinfold_alloc(1, sizeof(*kept) + strlen(path) + 1);

	kept->path = strcpy((char *)(kept + 1), path);
	pinfold_must(tsearch(kept, &paths->by_path, by_path));
	paths->count++;
	return kept;
}

static void set_open(struct pinfold_paths *paths, struct pinfold_kept_path *kept, bool is_open)
{
	if (kept->is_open)
		TAILQ_REMOVE(&paths->open, kept, link);
	if (is_open)
		TAILQ_INSERT_TAIL(&paths->open, kept, link);
	kept->is_open = is_open;
}

static bool is_own(const struct pinfold_kept_path *kept, const struct pinfold_version *now,
		   struct pinfold_source_file file)
{
	if (!kept || kept->calls)
		return kept;
	if (kept->is_open)
		return pinfold_status_same_inode(&kept->after.status, &now->status);
	return pinfold_version_is_unchanged(&kept->after, now, file.folder, file.name);
}

static bool wants_middle(const struct pinfold_kept_path *kept, const struct pinfold_status *now,
			 struct pinfold_intent intent)
{
	uint64_t step = STEP_MS;

	if (intent.by_supervisor)
		return false;
	if (!S_ISREG(now->mode))
		return true;
	if (intent.need == PINFOLD_NEED_COPY)
		step += now->size / COPY_BYTES_PER_MS;
	return !kept->is_open && pinfold_clock_ms() - kept->kept_at >= step;
}

static void note(struct pinfold_paths *paths, enum pinfold_note_kind kind, unsigned int flags,
		 const char *path, const struct pinfold_version *version)
{
	pinfold_journal_add(&paths->inodes->store->journal, kind, flags, path, version);
}

int pinfold_paths_prepare(struct pinfold_paths *paths, const char *path,
			  const struct pinfold_version *now, struct pinfold_intent intent,
			  struct pinfold_call_paths *call, struct pinfold_error *why)
{
	struct pinfold_run_store *store = paths->inodes->store;
	struct pinfold_source_file file = { .folder = -1, .status = &now->status };
	unsigned int flags = intent.writes ? PINFOLD_NOTE_WRITES : 0;
	struct pinfold_kept_path *kept = find(paths, path);
	struct pinfold_version version = *now;
	bool first, wanted;
	uint64_t linked = 0;

	if (kept && kept->lent)
		return 0;
	if (!kept && !pinfold_paths_have_room(paths, 1))
		return pinfold_error_set(why, "a run can keep %d paths for undo; start a new one",
					 PATHS_MAX);
	if (S_ISREG(now->status.mode))
		file.folder = pinfold_tree_enter(paths->tree, path, PINFOLD_TREE_SEARCH,
						 &file.name);
	first = !is_own(kept, now, file);
	wanted = first || wants_middle(kept, &now->status, intent);

	if (S_ISREG(now->status.mode)) {
		if (wanted)
			version.status.content = pinfold_inodes_number(paths->inodes, &now->status);
		if (first)
			pinfold_run_store_make_first(store, version.status.content);
		/* Through a link, a process that has the file open could change the store. */
		if (kept && kept->is_open && intent.need == PINFOLD_NEED_LINK)
			intent.need = PINFOLD_NEED_COPY;
		if (pinfold_inodes_secure(paths->inodes, file, intent.need, &linked, why))
			return -1;
	}

	kept = kept ?: add(paths, path);
	kept->calls++;
	*pinfold_append(call->items, call->count) = (struct pinfold_call_path){ kept, linked };
	if (wanted) {
		kept->kept_at = pinfold_clock_ms();
		kept->has_held |= now->status.mode;
	}
	note(paths, wanted ? PINFOLD_NOTE_BEFORE : PINFOLD_NOTE_TOUCH,
	     flags | (first ? PINFOLD_NOTE_FIRST : 0), path, wanted ? &version : NULL);
	return 0;
}

void pinfold_paths_set_lent(const struct pinfold_call_paths *call, bool lent)
{
	for (size_t i = 0; i < call->count; i++)
		call->items[i].path->lent = lent;
}

/*
 * On 9p, stat() sets a file's size to the server's, which cuts off a cached write that comes in
 * between. So if a file there has a writer, this returns its inode's number without one; else 0.
 */
static uint64_t written_on_9p(struct pinfold_paths *paths, int folder, const char *name)
{
	char *place __free = NULL, *info __free = NULL;
	const char *line;
	int fd __close = -1;

	/* Most file systems lie on a block device, which tells at no cost. */
	if (major(paths->tree->status.st_dev) ||
	    strcmp(paths->files.file_system(paths->files.data, folder), "9p"))
		return 0;
	fd = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 || paths->files.writers(paths->files.data, fd) != ETXTBSY)
		return 0;
	place = pinfold_format("/proc/self/fdinfo/%d", fd);
	info = pinfold_file_read(AT_FDCWD, place, FDINFO_MAX, NULL);
	line = info ? strstr(info, "\nino:") : NULL;
	return line ? strtoull(line + strlen("\nino:"), NULL, 10) : 0;
}

/* Reads what @kept holds into @now. Returns whether that is a file that may yet be written to. */
static bool look(struct pinfold_paths *paths, const struct pinfold_kept_path *kept,
		 struct pinfold_version *now, bool label_ended, int *failed)
{
	const char *name;
	int folder = pinfold_tree_enter(paths->tree, kept->path, PINFOLD_TREE_SEARCH, &name);
	struct stat status;
	int fd __close = -1;

	*failed = folder < 0 && errno != ENOENT;
	if (folder < 0)
		return false;
	now->status.inode = label_ended ? 0 : written_on_9p(paths, folder, name);
	if (now->status.inode) {
		now->status.mode = S_IFREG;
		return true;
	}
	*failed = pinfold_version_look(now, folder, name);
	if (!S_ISREG(now->status.mode))
		return false;
	fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		fd = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (!label_ended && paths->files.writers(paths->files.data, fd))
		return true;
	/* Its last write may have come after the first look. */
	if (fd >= 0 && !fstat(fd, &status) && status.st_ino == now->status.inode) {
		now->status.size = status.st_size;
		now->status.mtime = pinfold_time_of(status.st_mtim);
		now->status.ctime = pinfold_time_of(status.st_ctim);
		now->status.digest = pinfold_digest_of_file(fd, status.st_size, name);
	}
	return false;
}

static void note_after(struct pinfold_paths *paths, struct pinfold_kept_path *kept,
		       struct pinfold_version *now, bool is_open)
{
	note(paths, PINFOLD_NOTE_AFTER, is_open ? PINFOLD_NOTE_OPEN : 0, kept->path, now);
	if (S_ISREG(now->status.mode) && now->status.links > 1)
		pinfold_inodes_add_name(paths->inodes, &now->status, kept->path);
	set_open(paths, kept, is_open);
	kept->opened_at = kept->poll_at = is_open ? pinfold_clock_ms() : 0;
	pinfold_version_release(&kept->after);
	kept->after = (struct pinfold_version){ now->status, pinfold_take(now->text) };

	/* Builds make and remove many files, and there is nothing to remember about those. */
	if (!kept->has_held && !now->status.mode) {
		tdelete(kept, &paths->by_path, by_path);
		paths->count--;
		free_path(kept);
	}
}

/* If the file wasn't removed after all, the store's link would stay as a second name. */
static void drop_unused_link(struct pinfold_paths *paths, uint64_t number,
			     const struct pinfold_status *now)
{
	struct pinfold_run_store *store = paths->inodes->store;

	for (const struct pinfold_inode *inode = pinfold_inodes_find(paths->inodes, now->inode);
	     inode; inode = inode->next)
		if (inode->status.content == number &&
		    store->contents[number].state == PINFOLD_CONTENT_LINKED)
			pinfold_run_store_drop(store, number, PINFOLD_CONTENT_IN_PLACE);
}

void pinfold_paths_settle(struct pinfold_paths *paths, struct pinfold_call_paths *call,
			  bool all_gone)
{
	for (size_t i = 0; i < call->count; i++) {
		struct pinfold_kept_path *kept = call->items[i].path;
		struct pinfold_version now __version = {};
		int failed = 0;
		bool is_open = !all_gone && look(paths, kept, &now, false, &failed);

		if (call->items[i].linked && S_ISREG(now.status.mode))
			drop_unused_link(paths, call->items[i].linked, &now.status);
		/* A path that can't be examined stays unsettled, and so counts as the label's. */
		if (!failed && !--kept->calls)
			note_after(paths, kept, &now, is_open);
	}
	free(pinfold_take(call->items));
	call->count = 0;
}

bool pinfold_paths_have_room(const struct pinfold_paths *paths, size_t count)
{
	return paths->count + count <= PATHS_MAX;
}

void pinfold_paths_add_made(struct pinfold_paths *paths, const char *path, uint64_t inode)
{
	const struct pinfold_kept_path *kept = find(paths, path);
	/* Another call that asked to make it may have found it since, and been settled on it. */
	bool known = kept && kept->after.status.inode == inode;
	struct pinfold_call_paths call = {};
	struct pinfold_error ignored;

	pinfold_paths_prepare(paths, path, known ? &kept->after : &(struct pinfold_version){},
			      (struct pinfold_intent){ .by_supervisor = known }, &call, &ignored);
	pinfold_paths_settle(paths, &call, false);
}

static void poll_one(struct pinfold_paths *paths, struct pinfold_kept_path *kept, bool label_ended)
{
	struct pinfold_version now __version = {};
	int failed;

	if (kept->calls || look(paths, kept, &now, label_ended, &failed)) {
		set_open(paths, kept, !label_ended);
	} else if (!failed && pinfold_status_same_inode(&kept->after.status, &now.status)) {
		note_after(paths, kept, &now, false);
	} else {
		/* Something outside has replaced it, and @after will show that. */
		set_open(paths, kept, false);
	}
}

bool pinfold_paths_poll(struct pinfold_paths *paths)
{
	const struct pinfold_kept_path *last = TAILQ_LAST(&paths->open, pinfold_open_paths);
	uint64_t now = pinfold_clock_ms();
	bool done = !last;

	for (int i = 0; i < POLLS_MAX && !done; i++) {
		struct pinfold_kept_path *kept = TAILQ_FIRST(&paths->open);

		done = kept == last;
		if (now < kept->poll_at) {
			set_open(paths, kept, true);
			continue;
		}
		/* The longer it has been open, the less often it is looked at. */
		kept->poll_at = now + MIN((now - kept->opened_at) / 2, POLL_MS_MAX);
		poll_one(paths, kept, false);
	}
	return !TAILQ_EMPTY(&paths->open);
}

void pinfold_paths_finish(struct pinfold_paths *paths)
{
	while (!TAILQ_EMPTY(&paths->open))
		poll_one(paths, TAILQ_FIRST(&paths->open), true);
}
