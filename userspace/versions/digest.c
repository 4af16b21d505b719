// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/digest.h"

#include "git/check.h"
#include "git/index.h"
#include "util/file.h"

#define TEXT_SIZE_MAX (256 << 10)

uint64_t pinfold_digest_of_text(int fd, uint64_t size)
{
	static char bytes[TEXT_SIZE_MAX];

	if (size > sizeof(bytes) || pread(fd, bytes, size, 0) != (ssize_t)size ||
	    memchr(bytes, 0, size))
		return 0;
	return pinfold_digest_of_bytes(bytes, size);
}

static uint64_t mix(uint64_t digest, uint64_t word)
{
	digest = (digest ^ word) * 0x9e3779b97f4a7c15;
	return digest ^ digest >> 32;
}

/* A word at a time, because it reads every small file that a label writes. */
uint64_t pinfold_digest_of_bytes(const void *data, size_t size)
{
	uint64_t digest = size, word;
	const char *at = data;

	for (; size >= sizeof(word); size -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		digest = mix(digest, word);
	}
	word = 0;
	memcpy(&word, at, size);
	return mix(digest, word) ?: 1;
}

bool pinfold_digest_is_of_entries(const char *name)
{
	return !strcmp(name, "index");
}

uint64_t pinfold_digest_of_file(int fd, uint64_t size, const char *name)
{
	struct pinfold_buffer entries __buffer = {};
	struct pinfold_content content;
	char *data __free = NULL;

	if (pinfold_digest_is_of_entries(name) && size <= PINFOLD_GIT_INDEX_MAX)
		data = pinfold_fd_read(fd, PINFOLD_GIT_INDEX_MAX, &content.size);
	content.data = data;
	if (!data || pinfold_index_staged(&content, &entries))
		return pinfold_digest_of_text(fd, size);
	return pinfold_digest_of_bytes(pinfold_buffer_text(&entries), entries.length);
}
