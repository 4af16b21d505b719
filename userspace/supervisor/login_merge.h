/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A three-way merge of a login file with its private copy, which the label may have written. */
#ifndef PINFOLD_SUPERVISOR_LOGIN_MERGE_H
#define PINFOLD_SUPERVISOR_LOGIN_MERGE_H

#include <jansson.h>

#include "util/strv.h"

/* Where the tokens are in a login file. Starts out zeroed. */
struct pinfold_login_shape {
	struct pinfold_strv tokens; /* key paths, where the file itself is a login */
	struct pinfold_strv
		member_tokens; /* key paths within each member, where those are logins */
	char *container; /* the key that has those members; NULL if the file has them */
};

/* Takes an entry of state.tokens. */
void pinfold_login_shape_add(struct pinfold_login_shape *shape, const char *key_path);
void pinfold_login_shape_clear(struct pinfold_login_shape *shape);

/* Whether two values are equal. Either may be NULL. */
bool pinfold_login_same(const json_t *one, const json_t *other);

/*
 * Updates *@original and *@copy, given the @base that they last agreed on. NULL stands for a
 * missing file. A change to the original wins. All that passes from the copy to the original
 * is a string or a number at a token's key path, for a login that the original has.
 */
void pinfold_login_merge(const struct pinfold_login_shape *shape, json_t *base, json_t **original,
			 json_t **copy);

#endif
