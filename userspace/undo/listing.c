// SPDX-License-Identifier: GPL-2.0-or-later
#include "undo/listing.h"

#include "summary/format.h"
#include "util/alloc.h"
#include "util/path.h"

size_t pinfold_listing_count(const struct pinfold_listing *listing, enum pinfold_step step)
{
	size_t count = 0;

	for (size_t i = 0; i < listing->account->count; i++)
		count += listing->steps[i] == step;
	return count;
}

static const char *verb_for(const struct pinfold_change *change)
{
	mode_t kept = change->kept.status.mode, now = change->now.status.mode;

	if (!kept)
		return "remove";
	if (!now)
		return "bring back";
	return change->same_bytes || (S_ISDIR(kept) && S_ISDIR(now)) ? "chmod" : "restore";
}

/* Returns the length of the path of the git folder that @path lies in, or 0. */
static size_t git_folder_length(const char *path)
{
	const char *found = strstr(path, "/.git/");

	return found ? found + strlen("/.git") - path : 0;
}

/* Marks the changes beneath @folder, from @first on, that have @step. Returns their number. */
static size_t fold(const struct pinfold_listing *listing, size_t first, const char *folder,
		   enum pinfold_step step, bool *shown)
{
	const struct pinfold_account *account = listing->account;
	size_t length = strlen(folder), count = 0;

	for (size_t i = first;
	     i < account->count && !strncmp(account->changes[i].path, folder, length); i++) {
		if (account->changes[i].path[length] == '/' && listing->steps[i] == step) {
			shown[i] = true;
			count++;
		}
	}
	return count;
}

static char *describe(const struct pinfold_listing *listing, size_t index, bool *shown)
{
	const struct pinfold_change *change = &listing->account->changes[index];
	bool was = S_ISDIR(change->kept.status.mode), is = S_ISDIR(change->now.status.mode);
	enum pinfold_step step = listing->steps[index];
	size_t git = step == PINFOLD_STEP_RESTORE ? git_folder_length(change->path) : 0;
	char *path __free = pinfold_strndup(change->path, git ?: strlen(change->path));
	char *name __free = pinfold_format_path(listing->facts, path);
	size_t count = git || was != is ? fold(listing, index, path, step, shown) : 0;
	const char *verb = step != PINFOLD_STEP_RESTORE ? "" : git ? "restore" : verb_for(change);
	char *inside __free = pinfold_format(" (%zu path%s in it)", count, count == 1 ? "" : "s");

	return pinfold_format("%-*s%s%s%s", *verb ? 12 : 0, verb, name, git || was || is ? "/" : "",
			      count ? inside : "");
}

static void print_step(const struct pinfold_listing *listing, enum pinfold_step step)
{
	bool *shown __free = pinfold_alloc(listing->account->count + 1, sizeof(*shown));
	size_t lines = 0, more = 0;

	for (size_t i = 0; i < listing->account->count; i++) {
		char *line __free = NULL;

		if (listing->steps[i] != step || shown[i])
			continue;
		if (lines++ >= listing->lines_max) {
			more++;
			continue;
		}
		line = describe(listing, i, shown);
		fprintf(listing->out, "  %s\n", line);
	}
	if (more)
		fprintf(listing->out, "  and %zu more\n", more);
}

void pinfold_listing_print_restored(const struct pinfold_listing *listing)
{
	print_step(listing, PINFOLD_STEP_RESTORE);
}

void pinfold_listing_print_left(const struct pinfold_listing *listing)
{
	static const char *const headings[] = {
		[PINFOLD_STEP_FOREIGN] = "Left alone, since they were changed outside the label:",
		[PINFOLD_STEP_LOST] = "Can't be restored, since their kept versions are gone:",
		[PINFOLD_STEP_NOT_EMPTY] = "Left alone, since they hold files that stay:",
		[PINFOLD_STEP_USED_OUTSIDE] =
			"Left alone, since git was used there outside the label:",
		[PINFOLD_STEP_NO_FOLDER] = "Left alone, since their folders are gone:",
	};

	for (enum pinfold_step step = PINFOLD_STEP_FOREIGN; step < ARRAY_SIZE(headings); step++) {
		if (!pinfold_listing_count(listing, step))
			continue;
		fprintf(listing->out, "%s\n", headings[step]);
		print_step(listing, step);
	}
}
