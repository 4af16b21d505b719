// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/private_links.h"

#include <fnmatch.h>
#include <limits.h>

#include "guard/folder_entry.h"
#include "summary/format.h"
#include "summary/review.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"

/* Links in /proc that lead somewhere else for each process, so that nobody can say where. */
#define PROCESS_LINKS "/proc/*/@(root|root/*|cwd|cwd/*|fd/*)"
#define STANDARD_STREAMS "/proc/self/fd/[012]"

enum route {
	ROUTE_PLAIN,
	ROUTE_PRIVATE,
	ROUTE_UNKNOWN
};

bool pinfold_path_is_private(const struct pinfold_facts *facts, const char *path)
{
	return pinfold_path_among(path, &facts->values[PINFOLD_FACT_TMPDIR]) ||
	       pinfold_path_among(path, &facts->values[PINFOLD_FACT_TMP_ROOT]) ||
	       pinfold_path_among(path, &facts->values[PINFOLD_FACT_PINFOLD_DATA]);
}

/* Looks at each step, because a path that leaves a private folder again can be redirected there. */
static enum route route_of(const struct pinfold_private_links *links, const char *link,
			   const char *text)
{
	char *folder __free = pinfold_path_parent(link);
	char *path __free = pinfold_path_join(folder, text);
	enum route route = ROUTE_PLAIN;

	for (const char *end = path + (*text == '/' || !folder[1] ? 0 : strlen(folder)); *end;) {
		char *start __free = NULL, *step __free = NULL;

		end = strchrnul(end + 1, '/');
		start = pinfold_strndup(path, end - path);
		step = pinfold_path_resolve(links->root, start, NULL);
		if (!fnmatch(PROCESS_LINKS, step, FNM_EXTMATCH) &&
		    (*end || fnmatch(STANDARD_STREAMS, step, 0)))
			return ROUTE_UNKNOWN;
		if (pinfold_path_is_private(links->facts, step))
			route = ROUTE_PRIVATE;
	}
	return route;
}

/* Removes nothing but a symbolic link, and follows no link to get there. */
static int remove_link(int root, const char *path, struct pinfold_error *err)
{
	struct pinfold_folder_entry link __folder_entry = PINFOLD_FOLDER_ENTRY_INIT;
	int result = 0;
	bool unlocked;
	mode_t mode;

	if (pinfold_folder_entry_open(&link, root, path, err) ||
	    pinfold_folder_entry_stat(&link, err))
		return -1;
	if (!S_ISLNK(link.status.st_mode))
		return pinfold_error_set(err, "it is no longer a link");

	/* The label may have made the folder read-only. */
	mode = link.folder_status.st_mode;
	unlocked = !(mode & 0200) && !pinfold_folder_entry_chmod_folder(&link, mode | 0200);
	if (unlinkat(link.folder, link.name, 0))
		result = pinfold_error_errno(err, "can't remove it");
	if (unlocked)
		pinfold_folder_entry_chmod_folder(&link, mode);
	return result;
}

static void reject(struct pinfold_private_links *links, const char *path, const char *destination)
{
	char *from __free = pinfold_format_path(links->facts, path);
	char *to __free = pinfold_format_path(links->facts, destination);
	struct pinfold_error err = {};
	bool removed;

	if (links->enforces && links->keeper)
		pinfold_keeper_expect(links->keeper, path);
	removed = links->enforces && !remove_link(links->root, path, &err);
	if (removed && links->discarded && pinfold_review_is_kept(links->discarded, path))
		return;
	pinfold_strv_take(&links->lines,
			  pinfold_format("%s -> %s (%s" PINFOLD_REVIEW_LINK_REASON "%s%s)", from,
					 to, removed ? "removed: " : "", err.text[0] ? "; " : "",
					 err.text));
}

static bool remember(const struct pinfold_private_links *links, const char *path)
{
	return !links->enforces || !pinfold_remembered_add(&links->kept, path);
}

/* Returns whether later runs must check it. An @old link may dangle: a cache can be deleted. */
static bool check_link(struct pinfold_private_links *links, const char *path, bool old)
{
	char text[PATH_MAX] = "", *destination __free = NULL;
	enum route route;
	struct stat status;
	bool harmless;

	if (readlink(path, text, sizeof(text) - 1) <= 0)
		return false;
	route = route_of(links, path, text);
	/* A later link could complete this one's way to a private folder, but it must name that. */
	if (route == ROUTE_PLAIN)
		return strcasestr(text, "pinfold") && remember(links, path);

	harmless = stat(path, &status) ? old : S_ISREG(status.st_mode);
	if (route == ROUTE_PRIVATE && harmless && remember(links, path))
		return true;
	destination = pinfold_path_resolve(links->root, path, NULL);
	reject(links, path, destination);
	return !lstat(path, &status) && remember(links, path);
}

static bool check(struct pinfold_private_links *links, const char *path, bool old);

static void check_folder(struct pinfold_private_links *links, const char *path, int fd, mode_t mode)
{
	const struct pinfold_folder_entry folder = { .folder = fd };
	/* The label may have made the folder unreadable. */
	bool unlocked = links->enforces && ~mode & 0500 &&
			!pinfold_folder_entry_chmod_folder(&folder, mode | 0500);
	struct pinfold_strv names __strv = {};

	pinfold_path_list(links->root, path, SIZE_MAX, &names);
	pinfold_strv_for_each(name, &names) {
		char *inner __free = pinfold_path_join(path, name);

		check(links, inner, false);
	}
	if (unlocked)
		pinfold_folder_entry_chmod_folder(&folder, mode);
}

/* Checks the link at @path, or all that are beneath it. Returns whether later runs must too. */
static bool check(struct pinfold_private_links *links, const char *path, bool old)
{
	json_t *seen = json_object_get(links->seen, path);
	bool again = false;
	struct stat status;
	int fd __close = -1;

	if (seen || *path != '/' || pinfold_path_is_private(links->facts, path))
		return json_is_true(seen);
	fd = pinfold_path_open(links->root, path, O_PATH | O_NOFOLLOW);
	/* Nothing can be reached behind a closed folder, until a later run opens it. */
	if (fd < 0)
		return errno == EACCES && remember(links, path);
	if (fstat(fd, &status) || S_ISREG(status.st_mode))
		return false;
	if (S_ISDIR(status.st_mode))
		check_folder(links, path, fd, status.st_mode);
	else
		again = check_link(links, path, old);
	json_object_set_new_nocheck(links->seen, path, json_boolean(again));
	return again;
}

void pinfold_private_links_init(struct pinfold_private_links *links,
				const struct pinfold_summary_input *input)
{
	int root = open("/", O_PATH | O_CLOEXEC);

	*links = (struct pinfold_private_links){
		.facts = input->facts,
		.enforces = input->mode != PINFOLD_MODE_MONITOR,
		.discarded = input->discards ? input->book : NULL,
		.root = root,
		.keeper = input->keeper,
		.kept = { input->facts, root, "links" },
		.seen = pinfold_must(json_object()),
	};
}

void pinfold_private_links_add(struct pinfold_private_links *links,
			       const struct pinfold_entry *entry)
{
	if (entry->verdict == PINFOLD_VERDICT_DENY || !pinfold_review_can_place_link(entry->op))
		return;
	check(links, entry->target, false);
	/* It may have been an exchange. */
	if (entry->op == PINFOLD_OP_RENAME)
		check(links, entry->source, false);
}

void pinfold_private_links_finish(struct pinfold_private_links *links, bool incomplete)
{
	struct pinfold_strv kept __strv = {};

	pinfold_remembered_list(&links->kept, &kept);
	pinfold_strv_for_each(path, &kept)
		if (!check(links, path, true) && links->enforces)
			pinfold_remembered_remove(&links->kept, path);
	if (incomplete)
		check(links, pinfold_facts_get(links->facts, PINFOLD_FACT_WORKSPACE), false);
}

void pinfold_private_links_clear(struct pinfold_private_links *links)
{
	pinfold_closep(&links->root);
	json_decref(links->seen);
	pinfold_strv_clear(&links->lines);
}
