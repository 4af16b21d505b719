// SPDX-License-Identifier: GPL-2.0-or-later
#include "compiler/cache.h"

#include <sys/stat.h>

#include "../../kmod/dfa.h"
#include "util/alloc.h"
#include "util/file.h"

/* A new entry takes the place of another, so the cache never needs pruning. */
#define SLOTS 61

static uint32_t slot_of(const struct pinfold_words *rules, bool lean)
{
	uint32_t hash = lean;

	for (size_t i = 0; i < rules->count; i++)
		hash = hash * 33 + rules->at[i];
	return hash % SLOTS;
}

void pinfold_cache_locate(struct pinfold_cache_entry *entry, const char *folder,
			  const struct pinfold_rulebook *book, bool lean)
{
	char *boot __free = pinfold_file_read(AT_FDCWD, "/proc/sys/kernel/random/boot_id", 64,
					      NULL);
	struct pinfold_words rules __words = {};
	struct stat program;

	/* Another build may compile differently, and a crash may leave holes in a file. */
	if (!boot || stat("/proc/self/exe", &program))
		return;
	pinfold_buffer_printf(&entry->key, "%s %lu %ld.%ld %d\n", boot, program.st_ino,
			      program.st_ctim.tv_sec, program.st_ctim.tv_nsec, lean);
	pinfold_trie_spell(book, &rules);
	pinfold_buffer_add(&entry->key, rules.at, rules.count * sizeof(*rules.at));
	entry->path = pinfold_format("%s/%u", folder, slot_of(&rules, lean));
}

void pinfold_cache_release(struct pinfold_cache_entry *entry)
{
	free(entry->path);
	pinfold_buffer_clear(&entry->key);
}

/* A file holds the table, and then the key. */
struct pinfold_table *pinfold_cache_get(const struct pinfold_cache_entry *entry, size_t *size)
{
	const struct pinfold_buffer *key = &entry->key;
	struct pinfold_dfa view;
	char *data;

	if (!entry->path)
		return NULL;
	data = pinfold_file_read(AT_FDCWD, entry->path, PINFOLD_TABLE_MAX + key->length, size);
	if (data && *size > key->length) {
		*size -= key->length;
		if (!memcmp(data + *size, key->data, key->length) &&
		    !pinfold_dfa_verify(&view, data, *size))
			return (void *)data;
	}
	free(data);
	return NULL;
}

void pinfold_cache_put(const struct pinfold_cache_entry *entry, const struct pinfold_table *table,
		       size_t size)
{
	struct pinfold_buffer file __buffer = {};

	if (!entry->path)
		return;
	pinfold_buffer_add(&file, table, size);
	pinfold_buffer_add(&file, entry->key.data, entry->key.length);
	pinfold_file_replace(AT_FDCWD, entry->path, 0600, file.data, file.length);
}
