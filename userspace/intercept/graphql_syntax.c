// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/graphql_syntax.h"

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define DEPTH_MAX 64
#define NAME_BYTES PINFOLD_ALNUM "_"

/* After a failure there is no more input, so that every loop ends. */
struct parser {
	const char *at;
	int depth;
	bool failed;
};

static json_t *fail(struct parser *parser)
{
	parser->failed = true;
	parser->at = "";
	return json_null();
}

static char peek(struct parser *parser)
{
	for (;;) {
		parser->at += strspn(parser->at, " \t\r\n,");
		if (*parser->at != '#')
			return *parser->at;
		while ((unsigned char)*parser->at >= ' ' && *parser->at <= '~' && *parser->at > 0)
			parser->at++;
		if (*parser->at && *parser->at != '\n' && !pinfold_text_starts(parser->at, "\r\n"))
			fail(parser);
	}
}

static bool accept(struct parser *parser, const char *mark)
{
	if (!peek(parser) || !pinfold_text_starts(parser->at, mark))
		return false;
	parser->at += strlen(mark);
	return true;
}

/* Whether a list goes on, which @end closes. */
static bool goes_on(struct parser *parser, const char *end)
{
	if (!peek(parser) || parser->depth > DEPTH_MAX)
		fail(parser);
	return !parser->failed && !accept(parser, end);
}

static bool at_name(struct parser *parser)
{
	return peek(parser) && strchr(NAME_BYTES, *parser->at);
}

static json_t *take(struct parser *parser, size_t length)
{
	json_t *text = json_stringn(parser->at, length);

	parser->at += length;
	return text && length ? text : (json_decref(text), fail(parser));
}

static json_t *read_name(struct parser *parser)
{
	peek(parser);
	return take(parser, strspn(parser->at, NAME_BYTES));
}

static json_t *read_string(struct parser *parser)
{
	const char *start = parser->at, *end = start;

	if (pinfold_text_starts(start, "\"\""))
		return fail(parser);
	for (; *end != '"'; end++) {
		end += *end == '\\';
		if ((unsigned char)*end < ' ')
			return fail(parser);
	}
	parser->at = end + 1;
	return json_stringn(start, end - start) ?: fail(parser);
}

static json_t *read_value(struct parser *parser);

static json_t *read_pairs(struct parser *parser, const char *end)
{
	json_t *pairs = pinfold_must(json_object());

	while (goes_on(parser, end)) {
		json_auto_t *name = read_name(parser);

		if (!accept(parser, ":") || json_object_get(pairs, json_string_value(name)))
			fail(parser);
		json_object_set_new(pairs, json_string_value(name), read_value(parser));
	}
	return pairs;
}

static json_t *read_value(struct parser *parser)
{
	json_t *value = json_null();

	parser->depth++;
	if (accept(parser, "$")) {
		value = json_pack("{so}", "$", read_name(parser));
	} else if (accept(parser, "\"")) {
		value = read_string(parser);
	} else if (accept(parser, "{")) {
		value = read_pairs(parser, "}");
	} else if (accept(parser, "[")) {
		for (value = json_array(); goes_on(parser, "]");)
			json_array_append_new(value, read_value(parser));
	} else {
		json_decref(take(parser, strspn(parser->at, NAME_BYTES "+-.")));
	}
	parser->depth--;
	return value;
}

static json_t *read_arguments(struct parser *parser)
{
	return accept(parser, "(") ? read_pairs(parser, ")") : json_object();
}

static void skip_directives(struct parser *parser)
{
	while (accept(parser, "@")) {
		json_decref(read_name(parser));
		json_decref(read_arguments(parser));
	}
}

static json_t *read_fields(struct parser *parser);

static json_t *read_field(struct parser *parser)
{
	json_auto_t *key = NULL, *name = NULL, *arguments = NULL;

	if (accept(parser, "...")) {
		json_auto_t *word = at_name(parser) ? read_name(parser) : NULL;

		if (!strcmp(json_string_value(word) ?: "", "on"))
			json_decref(read_name(parser));
		key = json_string("...");
	} else {
		key = read_name(parser);
		name = accept(parser, ":") ? read_name(parser) : NULL;
		arguments = read_arguments(parser);
	}
	skip_directives(parser);
	return json_pack("{sO sO sO* so*}", "key", key, "name", name ?: key, "arguments", arguments,
			 "fields", accept(parser, "{") ? read_fields(parser) : NULL);
}

static json_t *read_fields(struct parser *parser)
{
	json_t *fields = pinfold_must(json_array());

	parser->depth++;
	while (goes_on(parser, "}"))
		json_array_append_new(fields, read_field(parser));
	parser->depth--;
	return fields;
}

static void skip_variables(struct parser *parser)
{
	while (goes_on(parser, ")")) {
		if (accept(parser, "="))
			json_decref(read_value(parser));
		else if (*parser->at == '@')
			skip_directives(parser);
		else if (strchr("$:[]!", *parser->at))
			parser->at++;
		else
			json_decref(read_name(parser));
	}
}

static json_t *read_definition(struct parser *parser)
{
	json_t *type = at_name(parser) ? read_name(parser) : json_string("query");

	/* Its name, and for a fragment "on" and a type. */
	for (int words = strcmp(json_string_value(type), "fragment") ? 1 : 3;
	     words && at_name(parser); words--)
		json_decref(read_name(parser));
	if (accept(parser, "("))
		skip_variables(parser);
	skip_directives(parser);
	if (!accept(parser, "{"))
		fail(parser);
	return json_pack("{so so}", "type", type, "fields", read_fields(parser));
}

json_t *pinfold_graphql_parse(const char *text)
{
	json_auto_t *definitions = pinfold_must(json_array());
	struct parser parser = { .at = text };

	while (peek(&parser))
		json_array_append_new(definitions, read_definition(&parser));
	return parser.failed ? NULL : json_incref(definitions);
}
