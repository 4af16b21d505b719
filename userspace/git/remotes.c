// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/remotes.h"

#include "git/url.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define FILES_MAX 256

/* Each address is "KEY\nADDRESS". */
struct pinfold_remotes_file {
	char *identity;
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

/* One inside another git folder doesn't count: `git submodule update` would adopt it. */
static bool is_own_clone(const struct pinfold_git_change *change)
{
	char *git_dir __free = pinfold_path_parent(change->file.path);
	char *folder __free = pinfold_format("%s/", git_dir);

	return change->own_repository &&
	       !pinfold_rulebook_find(change->file.book, PINFOLD_RULE_PLAIN, folder);
}

/* An address in a clone that the run made is reported only if no rule covers the hooks there. */
static bool is_worth_reporting(const struct pinfold_git_change *change, const char *entry,
			       const struct pinfold_facts *facts)
{
	const char *address = address_of(entry);
	char *top __free = NULL, *joined __free = NULL, *target __free = NULL;

	if (!is_own_clone(change))
		return true;
	if (!is_local(entry))
		return false;
	top = pinfold_path_join(change->file.path, "../..");
	joined = pinfold_path_join(top, address + (pinfold_text_starts(address, "file:") ? 7 : 0));
	target = pinfold_path_resolve(change->file.root, joined, NULL);
	return address[0] == '~' ||
	       pinfold_path_among(target, &facts->values[PINFOLD_FACT_CACHE]) ||
	       pinfold_path_among(target, &facts->values[PINFOLD_FACT_STATE]);
}

static struct pinfold_remotes_file *find_file(const struct pinfold_remotes *remotes,
					      const char *identity)
{
	for (size_t i = 0; i < remotes->count; i++)
		if (!strcmp(remotes->files[i].identity, identity))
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
			 const struct pinfold_git_change *change, const struct pinfold_facts *facts)
{
	char *identity __free = pinfold_folder_entry_key(entry);
	struct pinfold_remotes_file *file = find_file(remotes, identity);
	struct pinfold_strv reported __strv = {};

	pinfold_strv_for_each(entry, &change->new_addresses)
		if (is_worth_reporting(change, entry, facts))
			pinfold_strv_add(&reported, entry);
	if (!file) {
		if (!has_other(&reported, &change->old_addresses) &&
		    (change->own_repository || !has_other(&change->old_addresses, &reported)))
			return;
		if (remotes->count == FILES_MAX) {
			remotes->overflowed = true;
			return;
		}
		file = pinfold_append(remotes->files, remotes->count);
		file->identity = pinfold_take(identity);
		file->path = pinfold_strdup(change->file.path);
		pinfold_strv_add_all(&file->first, &change->old_addresses);
	}
	pinfold_strv_clear(&file->last);
	pinfold_strv_add_all(&file->last, &reported);
}

/* The first entry of @entries with the key of @entry. Git fetches from that one. */
static const char *find_key(const struct pinfold_strv *entries, const char *entry)
{
	pinfold_strv_for_each(other, entries)
		if (!strncmp(other, entry, address_of(entry) - entry))
			return other;
	return NULL;
}

static void add_finding(const struct pinfold_remotes_file *file, const char *entry,
			struct pinfold_git_findings *findings)
{
	const char *old = find_key(&file->first, entry);

	*pinfold_append(findings->addresses,
			findings->address_count) = (struct pinfold_git_new_address){
		.path = pinfold_strdup(file->path),
		.key = pinfold_strndup(entry, address_of(entry) - entry - 1),
		.now = pinfold_strdup(address_of(entry)),
		.was = old ? pinfold_strdup(address_of(old)) : NULL,
		.local = is_local(entry),
	};
}

static void list_changes(const struct pinfold_remotes_file *file,
			 struct pinfold_git_findings *findings)
{
	pinfold_strv_for_each(entry, &file->last) {
		const char *old = find_key(&file->first, entry);

		if (!pinfold_strv_contains(&file->first, entry) ||
		    (entry == find_key(&file->last, entry) && strcmp(old, entry)))
			add_finding(file, entry, findings);
	}
	/* Once a pushurl is removed, pushes go to the remote's url. */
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
			add_finding(file, now, findings);
	}
}

void pinfold_remotes_find(const struct pinfold_remotes *remotes,
			  struct pinfold_git_findings *findings)
{
	for (size_t i = 0; i < remotes->count; i++)
		list_changes(&remotes->files[i], findings);
	findings->more_addresses = remotes->overflowed;
}

void pinfold_remotes_clear(struct pinfold_remotes *remotes)
{
	for (size_t i = 0; i < remotes->count; i++) {
		free(remotes->files[i].identity);
		free(remotes->files[i].path);
		pinfold_strv_clear(&remotes->files[i].first);
		pinfold_strv_clear(&remotes->files[i].last);
	}
	free(remotes->files);
}
