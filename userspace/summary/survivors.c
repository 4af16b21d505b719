// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/survivors.h"

#include <limits.h>

#include "summary/state.h"
#include "util/alloc.h"
#include "util/file.h"
#include "versions/contents.h"
#include "versions/digest.h"

#define TEXT_MAX (1 << 20)
#define START_SIZE 4096
#define BITS_PER_BYTE_OF_TEXT 16

static char *read_text(int fd)
{
	size_t size;
	char *text __free = fd < 0 ? NULL : pinfold_fd_read(fd, TEXT_MAX, &size);

	return text && strlen(text) == size ? pinfold_take(text) : NULL;
}

static bool is_in_word(unsigned char byte)
{
	return byte >= 0x80 || (byte >= '0' && byte <= '9') ||
	       ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Steps past the next word, and returns its length: 0 at the end. */
static size_t next_word(const char **text, uint64_t *digest)
{
	const char *start;

	while (**text && !is_in_word(**text))
		++*text;
	for (start = *text; is_in_word(**text);)
		++*text;
	*digest = pinfold_digest_of_bytes(start, *text - start);
	return *text - start;
}

/* By words, so that neither a reformatted file nor an edit to its only line counts as a loss. */
static bool keeps_most_words(const char *old, const char *new)
{
	size_t bits = (strlen(new) + START_SIZE) * BITS_PER_BYTE_OF_TEXT - 1;
	uint8_t *seen __free = pinfold_alloc(bits / CHAR_BIT + 1, 1);
	size_t length, total = 0, kept = 0;
	uint64_t digest;

	while (next_word(&new, &digest))
		seen[digest % bits / CHAR_BIT] |= 1 << digest % bits % CHAR_BIT;
	while ((length = next_word(&old, &digest))) {
		total += length;
		if (seen[digest % bits / CHAR_BIT] & 1 << digest % bits % CHAR_BIT)
			kept += length;
	}
	return 2 * kept >= total;
}

bool pinfold_survives_in(struct pinfold_account *account, const struct pinfold_change *old,
			 const struct pinfold_change *new)
{
	char *old_text __free = NULL, *new_text __free = NULL;
	int old_fd __close = -1, new_fd __close = -1;

	if (!S_ISREG(new->now.status.mode))
		return false;
	if (old->kept.status.size <= TEXT_MAX && new->now.status.size <= TEXT_MAX) {
		old_fd = pinfold_account_open_kept(account, old);
		new_fd = pinfold_account_open_now(account, new);
		old_text = read_text(old_fd);
		new_text = read_text(new_fd);
	}
	if (old_text && new_text)
		return keeps_most_words(old_text, new_text);
	return new->now.status.size >= (old->kept.status.size + 1) / 2;
}

static void list_written(struct pinfold_survivors *survivors)
{
	const struct pinfold_account *account = survivors->account;

	survivors->by_name = pinfold_must(json_object());
	survivors->by_size = pinfold_must(json_object());
	survivors->by_start = pinfold_must(json_object());
	for (size_t i = 0; i < account->count; i++) {
		const struct pinfold_change *change = &account->changes[i];
		const char *size = (const char *)&change->now.status.size;

		if (!change->differs || !S_ISREG(change->now.status.mode))
			continue;
		if (!change->kept.status.mode)
			json_object_set_new_nocheck(survivors->by_name, basename(change->path),
						    json_integer(i));
		if (!json_object_getn(survivors->by_size, size, sizeof(uint64_t)))
			json_object_setn_new_nocheck(survivors->by_size, size, sizeof(uint64_t),
						     json_array());
		json_array_append_new(json_object_getn(survivors->by_size, size, sizeof(uint64_t)),
				      json_integer(i));
	}
}

static uint64_t digest_of_start(int fd, uint64_t size)
{
	char start[START_SIZE];
	ssize_t length = pread(fd, start, sizeof(start), 0);

	return pinfold_digest_of_bytes(start, length < 0 ? 0 : length) + size;
}

static bool has_copy(struct pinfold_survivors *survivors, const struct pinfold_change *old)
{
	struct pinfold_account *account = survivors->account;
	const uint64_t size = old->kept.status.size;
	json_t *unread = json_object_getn(survivors->by_size, (const char *)&size, sizeof(size));
	int kept __close = -1, copy __close = -1;
	uint64_t digest;
	json_t *index;
	size_t i;

	if (!unread)
		return false;
	json_array_foreach(unread, i, index) {
		int fd __close =
			pinfold_account_open_now(account,
						 &account->changes[json_integer_value(index)]);

		digest = digest_of_start(fd, size);
		json_object_setn_nocheck(survivors->by_start, (char *)&digest, sizeof(digest),
					 index);
	}
	json_array_clear(unread);

	kept = pinfold_account_open_kept(account, old);
	digest = digest_of_start(kept, size);
	index = json_object_getn(survivors->by_start, (char *)&digest, sizeof(digest));
	if (!index)
		return false;
	copy = pinfold_account_open_now(account, &account->changes[json_integer_value(index)]);
	return pinfold_content_equal(kept, copy);
}

bool pinfold_survives_elsewhere(struct pinfold_survivors *survivors,
				const struct pinfold_change *old)
{
	struct pinfold_account *account = survivors->account;
	const struct pinfold_change *moved = pinfold_state_moved_to(account, old);
	json_t *namesake;

	if (moved && (pinfold_status_same_stamp(&old->kept.status, &moved->now.status) ||
		      pinfold_survives_in(account, old, moved)))
		return true;
	if (!survivors->by_name)
		list_written(survivors);
	if (has_copy(survivors, old))
		return true;
	/* Many editors replace the inode of the file that they save. */
	namesake = json_object_get(survivors->by_name, basename(old->path));
	return namesake && !old->now.status.mode &&
	       pinfold_survives_in(account, old, &account->changes[json_integer_value(namesake)]);
}

void pinfold_survivors_clear(struct pinfold_survivors *survivors)
{
	json_decref(survivors->by_name);
	json_decref(survivors->by_size);
	json_decref(survivors->by_start);
}
