/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a GraphQL document, as far as a verdict needs it. What parsers disagree on, such as a block
 * string, is refused.
 */
#ifndef PINFOLD_INTERCEPT_GRAPHQL_SYNTAX_H
#define PINFOLD_INTERCEPT_GRAPHQL_SYNTAX_H

#include <jansson.h>

/*
 * Returns a new array of definitions, or NULL.
 *
 *	definition	{type: "query", "mutation", "subscription" or "fragment", fields}
 *	field		{key, name, arguments, fields}; the name of a fragment's spread is "..."
 *	value		a string as it is spelt, {"$": variable}, an object, an array, or null for any other
 */
json_t *pinfold_graphql_parse(const char *text);

#endif
