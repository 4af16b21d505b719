/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Judges a request to a forge's GraphQL API. Any query is allowed. A mutation must be one that the
 * credential lists, on an object of the workspace's own repository. Objects have opaque IDs, so the
 * proxy learns those from the replies to queries about that repository, which a client makes first.
 */
#ifndef PINFOLD_INTERCEPT_GRAPHQL_H
#define PINFOLD_INTERCEPT_GRAPHQL_H

#include "credentials/limits.h"
#include "http/parse.h"

/* Returns a new array of the keys in the reply's data that are about the own repository. */
json_t *pinfold_graphql_judge(const json_t *credential, const json_t *known,
			      struct pinfold_span body, struct pinfold_refusal *refusal);

/* Adds the IDs beneath those @keys of @reply to @known. */
void pinfold_graphql_learn(const json_t *keys, struct pinfold_span reply, json_t *known);

#endif
