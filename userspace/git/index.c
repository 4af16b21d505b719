// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/index.h"

#include <endian.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "git/plumbing.h"
#include "util/alloc.h"

#define HEADER_SIZE 12
#define MODE_OFFSET 24
#define STAT_SIZE 40
#define FLAG_EXTENDED 0x4000
#define FLAG_LENGTH 0x0fff /* all ones for a longer name */
#define EXTENSION_HEADER_SIZE 8
#define EOIE_SIZE 24
#define STAGES 3
/* Version 4 can spell a long name in two bytes, so the file's size doesn't bound the work. */
#define NAME_BYTES_MAX (1UL << 30)

struct pinfold_index_start {
	uint32_t offset;
	uint32_t number;
};

static uint32_t number_at(const uint8_t *data)
{
	uint32_t value;

	memcpy(&value, data, sizeof(value));
	return be32toh(value);
}

int pinfold_index_open(struct pinfold_index *index, const struct pinfold_content *content,
		       size_t hash_size)
{
	*index = (struct pinfold_index){ .data = (uint8_t *)content->data, .hash_size = hash_size };
	if (!content->size)
		return 0;
	if (content->size < HEADER_SIZE + hash_size || memcmp(content->data, "DIRC", 4))
		return -1;
	index->version = number_at(index->data + 4);
	index->left = number_at(index->data + 8);
	index->at = HEADER_SIZE;
	index->end = content->size - hash_size;
	return index->version >= 2 && index->version <= 4 ? 0 : -1;
}

/* Version 4 says how much of the last name to take off. */
static int strip_name(struct pinfold_index *index)
{
	size_t strip = 0;
	uint8_t byte;

	do {
		if (index->at == index->end || strip > index->name.length)
			return -1;
		byte = index->data[index->at++];
		strip = (strip << 7) + (byte & 0x7f) + (byte >> 7);
	} while (byte & 0x80);
	if (strip > index->name.length)
		return -1;
	index->name.length -= strip;
	return 0;
}

int pinfold_index_next(struct pinfold_index *index)
{
	const size_t start = index->at;
	const uint8_t *nul;
	unsigned int flags;

	if (!index->left)
		return 0;
	index->start = start;
	index->at += STAT_SIZE + index->hash_size + 2;
	if (index->at > index->end)
		return -1;
	index->is_folder = S_ISDIR(number_at(index->data + start + MODE_OFFSET));
	flags = index->data[index->at - 2] << 8 | index->data[index->at - 1];
	index->at += flags & FLAG_EXTENDED ? 2 : 0;
	if (index->version < 4)
		index->name.length = 0;
	if (index->at > index->end || (index->version == 4 && strip_name(index)))
		return -1;
	if (!index->name.length)
		*pinfold_append(index->starts, index->start_count) =
			(struct pinfold_index_start){ start, index->count };

	nul = memchr(index->data + index->at, 0, index->end - index->at);
	if (!nul)
		return -1;
	pinfold_buffer_add(&index->name, index->data + index->at, nul - index->data - index->at);
	pinfold_buffer_text(&index->name);
	index->at = nul + 1 - index->data;
	if (index->version < 4)
		index->at = start + (index->at - start + 7) / 8 * 8;

	index->left--;
	index->count++;
	index->name_bytes += index->name.length;
	if (index->at > index->end || index->name_bytes > NAME_BYTES_MAX)
		return -1;
	/* Git goes by this length in some places, and by the NUL in others. */
	return MIN(index->name.length, FLAG_LENGTH) == (flags & FLAG_LENGTH) ? 1 : -1;
}

/* With threads, git reads blocks of entries from the offsets in this table. */
static int check_blocks(const struct pinfold_index *index, const uint8_t *table, size_t size)
{
	uint64_t number = 0;
	size_t start = 0;

	if (size % 8 != 4)
		return -1;
	for (size_t at = 4; at < size; at += 8) {
		while (start < index->start_count && index->starts[start].number < number)
			start++;
		if (start == index->start_count || index->starts[start].number != number ||
		    index->starts[start].offset != number_at(table + at))
			return -1;
		number += number_at(table + at + 4);
	}
	return number == index->count ? 0 : -1;
}

static const char *next_string(const char **at, const char *end)
{
	const char *text = *at, *nul = text < end ? memchr(text, 0, end - text) : NULL;

	if (nul)
		*at = nul + 1;
	return nul ? text : NULL;
}

/* The conflicts that were resolved, which git can turn into entries again. */
static int read_resolved(const struct pinfold_index *index, const char *at, const char *end,
			 struct pinfold_strv *paths)
{
	while (at < end) {
		const char *path = next_string(&at, end), *mode;
		size_t hashes = 0;

		for (int stage = 0; stage < STAGES; stage++) {
			mode = next_string(&at, end);
			if (!mode || strlen(mode) > 6 || mode[strspn(mode, "01234567")])
				return -1;
			hashes += strtoul(mode, NULL, 8) ? index->hash_size : 0;
		}
		if (hashes > (size_t)(end - at))
			return -1;
		at += hashes;
		pinfold_strv_add(paths, path);
	}
	return 0;
}

/* With threads, git finds the extensions by this one, which it looks for at the file's end. */
static bool misplaces_extensions(const struct pinfold_index *index)
{
	const size_t size = EXTENSION_HEADER_SIZE + EOIE_SIZE;
	const uint8_t *last = index->end < size ? NULL : index->data + index->end - size;

	return last && !memcmp(last, "EOIE", 4) && number_at(last + 4) == EOIE_SIZE &&
	       number_at(last + EXTENSION_HEADER_SIZE) != index->at;
}

int pinfold_index_finish(struct pinfold_index *index, struct pinfold_strv *paths, bool *split)
{
	if (misplaces_extensions(index))
		return -1;
	while (index->end - index->at >= EXTENSION_HEADER_SIZE) {
		const uint8_t *name = index->data + index->at, *body = name + EXTENSION_HEADER_SIZE;
		size_t size = number_at(name + 4);

		index->at += EXTENSION_HEADER_SIZE;
		if (size > index->end - index->at)
			return -1;
		index->at += size;
		if (!memcmp(name, "IEOT", 4) && check_blocks(index, body, size))
			return -1;
		if (!memcmp(name, "REUC", 4) &&
		    read_resolved(index, (const char *)body, (const char *)body + size, paths))
			return -1;
		*split |= !memcmp(name, "link", 4);
	}
	return index->at == index->end ? 0 : -1;
}

void pinfold_index_close(struct pinfold_index *index)
{
	pinfold_buffer_clear(&index->name);
	free(pinfold_take(index->starts));
}

static int add_staged(const struct pinfold_content *content, size_t hash_size,
		      struct pinfold_buffer *entries)
{
	struct pinfold_index index __index = {};
	int more = pinfold_index_open(&index, content, hash_size);

	entries->length = 0;
	while (more >= 0 && (more = pinfold_index_next(&index)) > 0) {
		const uint8_t *entry = index.data + index.start,
			      *flags = entry + STAT_SIZE + hash_size;

		pinfold_buffer_add(entries, entry + MODE_OFFSET, sizeof(uint32_t));
		pinfold_buffer_add(entries, entry + STAT_SIZE,
				   hash_size + (flags[0] << 8 & FLAG_EXTENDED ? 4 : 2));
		pinfold_buffer_add(entries, index.name.data, index.name.length + 1);
	}
	return more;
}

/* With the wrong size of hash, the names don't have the lengths that their entries state. */
int pinfold_index_staged(const struct pinfold_content *content, struct pinfold_buffer *entries)
{
	return add_staged(content, PINFOLD_GIT_SHA1_SIZE, entries) ?
		       add_staged(content, PINFOLD_GIT_SHA256_SIZE, entries) :
		       0;
}
