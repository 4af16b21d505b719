/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A digest shows that a file with a new time still holds the same. It detects accidents, and is no
 * defence against a forger. 0 stands for none.
 */
#ifndef PINFOLD_VERSIONS_DIGEST_H
#define PINFOLD_VERSIONS_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t pinfold_digest_of_bytes(const void *data, size_t size);

/* Of the @size bytes that @fd reads, if they are text and not too many. */
uint64_t pinfold_digest_of_text(int fd, uint64_t size);

/*
 * The same, but git's index gets the digest of its entries, since `git status` rewrites the file.
 */
uint64_t pinfold_digest_of_file(int fd, uint64_t size, const char *name);
bool pinfold_digest_is_of_entries(const char *name);

#endif
