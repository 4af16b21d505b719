/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recognises credentials by their shape. */
#ifndef PINFOLD_UTIL_CREDENTIAL_H
#define PINFOLD_UTIL_CREDENTIAL_H

#include <stdbool.h>
#include <stddef.h>

/*
 * If @text begins with a well-known issuer's token, returns its length and stores
 * that of its @prefix. Otherwise 0. If @cut, @text may end in the middle of one.
 */
size_t pinfold_credential_token(const char *text, bool cut, size_t *prefix);

/*
 * Whether a script or a file of settings spells out a credential, even in a comment.
 * A value that comes from a variable, a command or a file is not one.
 */
bool pinfold_credential_in(const char *text);
/* The same for the file that @fd reads. One that can't be read whole counts as holding one. */
bool pinfold_credential_in_file(int fd);

#endif
