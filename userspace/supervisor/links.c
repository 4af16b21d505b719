// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/links.h"

#include <event2/event.h>
#include <fcntl.h>

#include "util/alloc.h"

#define LINKS_MAX 64
#define POLL_US 250000

struct link {
	struct pinfold_folder_entry target;
	int linked; /* kept open, so that its inode number isn't reused */
	int twin;
	bool removed; /* the guarded name is unlinked, and the twin isn't linked yet */
};

struct pinfold_links {
	struct link items[LINKS_MAX];
	size_t count;
	struct event *tick;
};

static bool refill(struct link *link, bool last)
{
	struct pinfold_error err;

	if (!pinfold_folder_entry_fill(&link->target, link->twin, &err) || err.code == EEXIST)
		return true;
	/* The label has just made the folder read-only. The next poll undoes that and retries. */
	if (err.code == EACCES && !last)
		return false;
	pinfold_warn("%s was removed: %s", link->target.name, err.text);
	return true;
}

/*
 * Returns whether nothing is left to do. There is no time-out, because any time can
 * pass between the kernel's approval of a link and the link being made.
 */
static bool replace(struct link *link, bool last)
{
	struct pinfold_folder_entry *target = &link->target;
	struct stat linked;

	if (link->removed)
		return refill(link, last);
	if (fstat(link->linked, &linked))
		return false;
	if (!linked.st_nlink)
		return true;
	if (fstatat(target->folder, target->name, &target->status, AT_SYMLINK_NOFOLLOW))
		return last && errno == ENOENT;
	if (target->status.st_ino != linked.st_ino)
		return last;

	/* The source name is gone, and the seal covers any descriptor. Wait for the run's end. */
	if (linked.st_nlink == 1 && !last)
		return false;

	/* The twin has no name, so it can't be renamed over the file. Unlink that first. */
	link->removed = !unlinkat(target->folder, target->name, 0);
	return link->removed && refill(link, last);
}

/* The label may have taken the owner's write or search permission off the folder. */
static bool replace_in_folder(struct link *link, bool last)
{
	struct stat folder;
	bool closed, done;

	closed = !fstat(link->target.folder, &folder) && ~folder.st_mode & 0300 &&
		 !pinfold_folder_entry_chmod_folder(&link->target, folder.st_mode | 0300);
	done = replace(link, last);
	if (closed)
		pinfold_folder_entry_chmod_folder(&link->target, folder.st_mode);
	return done;
}

static void drop(struct pinfold_links *links, struct link *link)
{
	pinfold_folder_entry_close(&link->target);
	close(link->linked);
	close(link->twin);
	*link = links->items[--links->count];
}

void pinfold_links_replace(struct pinfold_links *links)
{
	for (size_t i = links->count; i--;)
		if (replace_in_folder(&links->items[i], false))
			drop(links, &links->items[i]);
	if (!links->count)
		event_del(links->tick);
}

static void on_tick(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *links)
{
	pinfold_links_replace(links);
}

int pinfold_links_expect(struct pinfold_links *links, struct pinfold_folder_entry *target,
			 int linked, int *twin, struct pinfold_error *why)
{
	int handle;

	if (links->count == LINKS_MAX)
		return pinfold_error_set(why, "too many links to guarded files; use rename");
	handle = fcntl(linked, F_DUPFD_CLOEXEC, 0);
	if (handle < 0)
		return pinfold_error_errno(why, "the checker can't keep its copy");

	links->items[links->count++] =
		(struct link){ .target = *target, .linked = handle, .twin = pinfold_take_fd(twin) };
	*target = (struct pinfold_folder_entry)PINFOLD_FOLDER_ENTRY_INIT;
	event_add(links->tick, &(struct timeval){ .tv_usec = POLL_US });
	return 0;
}

struct pinfold_links *pinfold_links_new(struct event_base *loop)
{
	struct pinfold_links *links = pinfold_alloc(1, sizeof(*links));

	links->tick = pinfold_must(event_new(loop, -1, EV_PERSIST, on_tick, links));
	return links;
}

void pinfold_links_free(struct pinfold_links *links)
{
	while (links->count) {
		if (!replace_in_folder(links->items, true))
			pinfold_warn("a new %s may have a second name, which no rule guards: %m",
				     links->items->target.name);
		drop(links, links->items);
	}
	event_free(links->tick);
	free(links);
}
