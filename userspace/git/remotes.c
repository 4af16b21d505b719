// SPDX-License-Identifier: GPL-2.0-only
#include "git/remotes.h"

#include "audit/mask.h"
#include "git/url.h"
#include "summary/format.h"
#include "util/lookup.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define FILES_MAX 256

/* Each address is "KEY\nADDRESS". */
struct pinfold_remotes_file {
	char *place;
	char *path;
	struct pinfold_strv first; /* as the run found them */
	struct pinfold_strv last;
};

static const char *address_of(const char *entry)
{
	return strchr(entry, '\n') + 1;
}

static bool is_local(const char *entry)
{
	return pinfold_git_url_classify(address_of(entry)) == PINFOLD_GIT_URL_LOCAL;
}

/* `git submodule update` takes over a folder that it finds in the place of a submodule's. */
static bool is_own_clone(const struct pinfold_change *change)
{
	char *git_dir __free = pinfold_path_parent(change->path);
	char *folder __free = pinfold_format("%s/", git_dir);

	return change->own_repository &&
	       !pinfold_rulebook_find(change->book, PINFOLD_RULE_PLAIN, folder);
}

/* In a clone that the run made, an address is news only if no rule covers the hooks there. */
static bool is_news(const struct pinfold_change *change, const char *entry,
		    const struct pinfold_facts *facts)
{
	const char *address = address_of(entry);
	char *top __free = NULL, *joined __free = NULL, *target __free = NULL;

	if (!is_own_clone(change))
		return true;
	if (!is_local(entry))
		return false;
	top = pinfold_path_join(change->path, "../..");
	joined = pinfold_path_join(top, address + (pinfold_text_starts(address, "file:") ? 7 : 0));
	target = pinfold_path_resolve(change->root, joined, NULL);
	return address[0] == '~' ||
	       pinfold_path_among(target, &facts->values[PINFOLD_FACT_CACHE]) ||
	       pinfold_path_among(target, &facts->values[PINFOLD_FACT_STATE]);
}

static struct pinfold_remotes_file *find_file(const struct pinfold_remotes *remotes,
					      const char *place)
{
	for (size_t i = 0; i < remotes->count; i++)
		if (!strcmp(remotes->files[i].place, place))
			return &remotes->files[i];
	return NULL;
}

static bool has_other(const struct pinfold_strv *now, const struct pinfold_strv *before)
{
	pinfold_strv_for_each(entry, now)
		if (!pinfold_strv_contains(before, entry))
			return true;
	return false;
}

void pinfold_remotes_add(struct pinfold_remotes *remotes, const struct pinfold_folder_entry *entry,
			 const struct pinfold_change *change, const struct pinfold_facts *facts)
{
	char *place __free = pinfold_folder_entry_place(entry);
	struct pinfold_remotes_file *file = find_file(remotes, place);
	struct pinfold_strv news __strv = {};

	pinfold_strv_for_each(entry, &change->new_addresses)
		if (is_news(change, entry, facts))
			pinfold_strv_add(&news, entry);
	if (!file) {
		if (!has_other(&news, &change->old_addresses) &&
		    (change->own_repository || !has_other(&change->old_addresses, &news)))
			return;
		if (remotes->count == FILES_MAX) {
			remotes->overflowed = true;
			return;
		}
		file = pinfold_append(remotes->files, remotes->count);
		file->place = pinfold_take(place);
		file->path = pinfold_strdup(change->path);
		pinfold_strv_add_all(&file->first, &change->old_addresses);
	}
	pinfold_strv_clear(&file->last);
	pinfold_strv_add_all(&file->last, &news);
}

/* Without its password. */
static char *show(const char *address)
{
	struct pinfold_buffer masked __buffer = {};

	pinfold_mask_words(&masked, address, strlen(address) + 1, &(struct pinfold_strv){}, false);
	return pinfold_text_escape(masked.data);
}

/* The first entry of @entries with the key of @entry. Git fetches from that one. */
static const char *find_key(const struct pinfold_strv *entries, const char *entry)
{
	pinfold_strv_for_each(other, entries)
		if (!strncmp(other, entry, address_of(entry) - entry))
			return other;
	return NULL;
}

static char *describe(const struct pinfold_remotes_file *file, const char *entry,
		      const struct pinfold_facts *facts)
{
	const char *old = find_key(&file->first, entry);
	char *raw_key __free = pinfold_strndup(entry, address_of(entry) - entry - 1);
	char *key __free = pinfold_text_escape(raw_key);
	char *path __free = pinfold_format_path(facts, file->path);
	char *now __free = show(address_of(entry));
	char *was __free = old ? show(address_of(old)) : NULL;

	return pinfold_format("%s: %s is %s (%s%s)%s", path, key, now, was ? "was " : "new",
			      was ?: "", is_local(entry) ? "; a push runs the hooks there" : "");
}

static void list_changes(const struct pinfold_remotes_file *file, const struct pinfold_facts *facts,
			 struct pinfold_strv *lines)
{
	pinfold_strv_for_each(entry, &file->last) {
		const char *old = find_key(&file->first, entry);

		if (!pinfold_strv_contains(&file->first, entry) ||
		    (entry == find_key(&file->last, entry) && strcmp(old, entry)))
			pinfold_strv_take(lines, describe(file, entry, facts));
	}
	/* Pushes then go to the remote's other address. */
	pinfold_strv_for_each(entry, &file->first) {
		const char *end = strstr(entry, ".pushurl\n");
		char *url __free = end ? pinfold_format("%.*s.url\n", (int)(end - entry), entry) :
					 NULL;
		const char *other = url && !find_key(&file->last, entry) ?
					    find_key(&file->last, url) :
					    NULL;
		char *now __free = other ? pinfold_format("%.*s%s",
							  (int)(address_of(entry) - entry), entry,
							  address_of(other)) :
					   NULL;

		if (now)
			pinfold_strv_take(lines, describe(file, now, facts));
	}
}

void pinfold_remotes_print(const struct pinfold_remotes *remotes, const struct pinfold_facts *facts)
{
	struct pinfold_strv lines __strv = {};

	for (size_t i = 0; i < remotes->count; i++)
		list_changes(&remotes->files[i], facts, &lines);
	if (!lines.count && !remotes->overflowed)
		return;

	pinfold_warn("the address of a remote changed; look before you push or pull:");
	pinfold_format_list(&lines, remotes->overflowed,
			    "and more; git remote -v lists those of a repository");
}

void pinfold_remotes_clear(struct pinfold_remotes *remotes)
{
	for (size_t i = 0; i < remotes->count; i++) {
		free(remotes->files[i].place);
		free(remotes->files[i].path);
		pinfold_strv_clear(&remotes->files[i].first);
		pinfold_strv_clear(&remotes->files[i].last);
	}
	free(remotes->files);
}
