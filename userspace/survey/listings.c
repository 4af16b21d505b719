// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/listings.h"

#include "rules/glob.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"

/* The names in a folder that one component of a pattern matches. */
struct selection {
	char *component; /* with a slash before it */
	size_t length; /* without that slash */
	unsigned int flags;
	struct pinfold_strv names;
};

/* A folder's names, each with a slash before it, as the matcher takes them. */
struct pinfold_listing {
	char *folder;
	struct pinfold_strv entries;
	struct selection *selections;
	size_t selection_count;
};

static struct pinfold_listing *list(struct pinfold_listings *listings, const char *folder)
{
	struct pinfold_strv names __strv = {};
	struct pinfold_listing *listing;

	for (size_t i = 0; i < listings->count; i++)
		if (!strcmp(listings->items[i].folder, folder))
			return &listings->items[i];

	listing = pinfold_append(listings->items, listings->count);
	listing->folder = pinfold_strdup(folder);
	pinfold_path_list(listings->root, folder, PINFOLD_LISTING_MAX, &names);
	pinfold_strv_for_each(name, &names)
		pinfold_strv_take(&listing->entries, pinfold_path_join("/", name));
	return listing;
}

struct pinfold_strv pinfold_listings_match(struct pinfold_listings *listings, const char *folder,
					   const char *component, size_t length, unsigned int flags)
{
	struct pinfold_listing *listing = list(listings, folder);
	struct selection *selection;

	for (size_t i = 0; i < listing->selection_count; i++) {
		selection = &listing->selections[i];
		if (selection->length == length && selection->flags == flags &&
		    !memcmp(selection->component + 1, component, length))
			return selection->names;
	}

	selection = pinfold_append(listing->selections, listing->selection_count);
	selection->component = pinfold_format("/%.*s", (int)length, component);
	selection->length = length;
	selection->flags = flags;
	pinfold_strv_for_each(entry, &listing->entries)
		if (pinfold_glob_match(selection->component, entry, flags) >= 0)
			pinfold_strv_add(&selection->names, entry + 1);
	return selection->names;
}

static void release_listing(struct pinfold_listing *listing)
{
	for (size_t i = 0; i < listing->selection_count; i++) {
		free(listing->selections[i].component);
		pinfold_strv_clear(&listing->selections[i].names);
	}
	free(listing->selections);
	free(listing->folder);
	pinfold_strv_clear(&listing->entries);
}

void pinfold_listings_release(struct pinfold_listings *listings)
{
	for (size_t i = 0; i < listings->count; i++)
		release_listing(&listings->items[i]);
	free(listings->items);
}
