// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/tracked.h"

#include <endian.h>

#include "git/batch.h"
#include "git/check.h"
#include "git/index.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/text.h"

#define NAMES_MAX 128 /* git compares each entry with every name that it is given */

/* Of an entry of the index; see gitformat-index(5). */
#define MTIME_OFFSET 8
#define SIZE_OFFSET 36
#define HASH_OFFSET 40
#define FLAG_ASSUME_VALID 0x80
#define FLAG_EXTENDED 0x40
#define EXTENDED_SKIP_WORKTREE 0x40

static uint32_t number_at(const uint8_t *data)
{
	uint32_t value;

	memcpy(&value, data, sizeof(value));
	return be32toh(value);
}

static void add_entry(struct pinfold_tracked *tracked, const struct pinfold_index *index,
		      const uint8_t *entry)
{
	struct pinfold_tracked_file *file = pinfold_append(tracked->files, tracked->count);
	const uint8_t *hash = entry + HASH_OFFSET, *flags = hash + index->hash_size;

	file->name = pinfold_strdup(index->name.data);
	for (size_t i = 0; i < 2 * index->hash_size; i++)
		file->hash[i] = "0123456789abcdef"[i % 2 ? hash[i / 2] & 0xf : hash[i / 2] >> 4];
	file->unwatched = flags[0] & FLAG_ASSUME_VALID ||
			  (flags[0] & FLAG_EXTENDED && flags[2] & EXTENDED_SKIP_WORKTREE);
	file->size = number_at(entry + SIZE_OFFSET);
	file->mtime = (uint64_t)number_at(entry + MTIME_OFFSET) * PINFOLD_NS_PER_SECOND +
		      number_at(entry + MTIME_OFFSET + 4);
}

int pinfold_tracked_read_index(struct pinfold_tracked *tracked, int fd, size_t hash_size)
{
	struct pinfold_index index __index = {};
	struct pinfold_strv resolved __strv = {};
	struct pinfold_content content;
	char *data __free = pinfold_fd_read(fd, PINFOLD_GIT_INDEX_MAX, &content.size);
	bool split = false;
	int more;

	content.data = data;
	if (!data || pinfold_index_open(&index, &content, hash_size))
		return -1;
	for (size_t at = index.at; (more = pinfold_index_next(&index)) > 0; at = index.at)
		add_entry(tracked, &index, index.data + at);
	if (!more && !pinfold_index_finish(&index, &resolved, &split) && !split)
		return 0;
	pinfold_tracked_clear(tracked);
	return -1;
}

/* Both commands print three words or four, of which the third is the hash, a tab, and the name. */
static int list(struct pinfold_tracked *tracked, const char *git_dir, const char *const *args)
{
	struct pinfold_buffer answers __buffer = {};
	size_t at = 0;
	char *line;

	if (pinfold_git_batch(git_dir, args, NULL, &answers))
		return -1;
	while ((line = pinfold_git_batch_next(&answers, &at, '\0'))) {
		struct pinfold_tracked_file *file = pinfold_append(tracked->files, tracked->count);
		const char *tab = strchr(line, '\t');

		file->name = pinfold_strdup(tab ? tab + 1 : "");
		file->unwatched = *line == 'S' || (*line >= 'a' && *line <= 'z');
		sscanf(line, "%*s %*s %64s", file->hash);
	}
	return 0;
}

int pinfold_tracked_list_index(struct pinfold_tracked *tracked, const char *git_dir)
{
	static const char *const args[] = { "ls-files", "--stage", "-v", "-z", NULL };

	return list(tracked, git_dir, args);
}

int pinfold_tracked_list_commit(struct pinfold_tracked *tracked, const char *git_dir,
				const char *commit, const struct pinfold_strv *names)
{
	const char *const words[] = { "ls-tree", "-r", "-z", "--full-tree", commit, "--" };
	struct pinfold_strv args __strv = {};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		pinfold_strv_add(&args, words[i]);
	for (size_t i = 0; names->count <= NAMES_MAX && i < names->count; i++)
		pinfold_strv_add(&args, names->items[i]);
	return list(tracked, git_dir, (const char *const *)args.items);
}

void pinfold_tracked_clear(struct pinfold_tracked *tracked)
{
	for (size_t i = 0; i < tracked->count; i++)
		free(tracked->files[i].name);
	free(tracked->files);
	*tracked = (struct pinfold_tracked){};
}

static const struct pinfold_tracked_file *first_from(const struct pinfold_tracked *tracked,
						     const char *name)
{
	size_t low = 0, high = tracked->count;

	while (low < high)
		if (strcmp(tracked->files[(low + high) / 2].name, name) < 0)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low < tracked->count ? &tracked->files[low] : NULL;
}

const struct pinfold_tracked_file *pinfold_tracked_find(const struct pinfold_tracked *tracked,
							const char *name)
{
	const struct pinfold_tracked_file *file = first_from(tracked, name);

	return file && !strcmp(file->name, name) ? file : NULL;
}

bool pinfold_tracked_has_prefix(const struct pinfold_tracked *tracked, const char *prefix)
{
	const struct pinfold_tracked_file *file = first_from(tracked, prefix);

	return file && pinfold_text_starts(file->name, prefix);
}

/* hash-object takes no NUL between paths, but it takes them quoted as in C. */
static void add_quoted(struct pinfold_buffer *out, const char *path)
{
	pinfold_buffer_puts(out, "\"");
	for (; *path; path++)
		if (strchr("\"\\\r\n", *path))
			pinfold_buffer_printf(out, "\\%03o", *path);
		else
			pinfold_buffer_add(out, path, 1);
	pinfold_buffer_puts(out, "\"\n");
}

void pinfold_tracked_hash_files(const char *git_dir, const struct pinfold_strv *paths,
				struct pinfold_strv *hashes)
{
	static const char *const args[] = { "hash-object", "--no-filters", "--stdin-paths", NULL };
	struct pinfold_buffer questions __buffer = {}, answers __buffer = {};
	size_t at = 0;
	char *hash;

	pinfold_strv_for_each(path, paths)
		add_quoted(&questions, path);
	if (!paths->count || pinfold_git_batch(git_dir, args, &questions, &answers))
		return;
	while ((hash = pinfold_git_batch_next(&answers, &at, '\n')))
		pinfold_strv_add(hashes, hash);
}
