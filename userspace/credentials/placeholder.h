/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a label gets in place of a secret. It has the secret's length, issuer's prefix and kind of
 * characters, since clients check those, and the claims of a JSON Web Token, since they read them.
 *
 * The rest depends only on @name, which tells a run's secrets apart. So a placeholder is the same
 * in every run, and outlasts a renewal. It need not be secret: a proxy serves only its own label.
 */
#ifndef PINFOLD_CREDENTIALS_PLACEHOLDER_H
#define PINFOLD_CREDENTIALS_PLACEHOLDER_H

#include <stdbool.h>

/* The caller frees the result. */
char *pinfold_placeholder_make(const char *name, const char *secret);

bool pinfold_placeholder_is(const char *name, const char *text);

#endif
