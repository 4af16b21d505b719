// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/document.h"

#include <string.h>

#include "reader/limits.h"
#include "rules/nearest_word.h"
#include "util/alloc.h"
#include "util/buffer.h"

#define ANCHORS_MAX 1000
#define KEYS_MAX 1000
#define VISITS_MAX 500000

#define QUOTE_HINT "; put quotes around text that has *, [, {, @ or ': ' in it"

static int fail_at(const struct pinfold_document *document, yaml_mark_t mark, const char *cause,
		   const char *hint)
{
	return pinfold_error_set(document->err, "%s:%zu:%zu: %s%s", document->path, mark.line + 1,
				 mark.column + 1, cause, hint);
}

int pinfold_document_fail(const struct pinfold_document *document, const yaml_node_t *node,
			  const char *format, ...)
{
	char *cause __free = NULL;
	va_list args;

	va_start(args, format);
	cause = pinfold_vformat(format, args);
	va_end(args);
	return fail_at(document, node->start_mark, cause, "");
}

char *pinfold_document_origin(const struct pinfold_document *document, const yaml_node_t *node)
{
	return pinfold_format("%s:%zu:%zu", document->path, node->start_mark.line + 1,
			      node->start_mark.column + 1);
}

static yaml_mark_t mark_of(const char *text, size_t offset)
{
	yaml_mark_t mark = {};

	for (size_t i = 0; i < offset; i++) {
		mark.line += text[i] == '\n';
		mark.column = text[i] == '\n' ? 0 : mark.column + 1;
	}
	return mark;
}

/* The byte at @mark, if its line is ASCII. */
static char byte_at(const char *text, size_t size, yaml_mark_t mark)
{
	size_t i = 0;

	for (; i < size && mark.line; i++)
		mark.line -= text[i] == '\n';
	return mark.column < size - i ? text[i + mark.column] : '\0';
}

static int fail_syntax(const struct pinfold_document *document, const yaml_parser_t *parser,
		       const char *text, size_t size)
{
	char byte = byte_at(text, size, parser->problem_mark);
	const char *problem = parser->problem ?: "out of memory", *hint = "";
	char *cause __free = NULL;

	if (parser->error == YAML_READER_ERROR)
		return fail_at(document,
			       mark_of(text, parser->problem_offset < size ?
						     parser->problem_offset :
						     size),
			       problem, "; save the file as UTF-8 text");
	if (byte == '\t')
		hint = "; indent with spaces, not tabs";
	else if (byte == '`')
		hint = "; remove the lines of a Markdown fence";
	else if (memmem(text, size, "\u00a0", strlen("\u00a0")))
		hint = "; the file has a no-break space, which YAML doesn't take for a space";
	else if ((byte && strchr("*[{@:?/", byte)) || strstr(parser->context ?: problem, "alias"))
		hint = QUOTE_HINT;
	if (parser->context)
		cause = pinfold_format("%s, %s that starts on line %zu", problem, parser->context,
				       parser->context_mark.line + 1);
	return fail_at(document, parser->problem_mark, cause ?: problem, hint);
}

struct tally {
	size_t depth, anchors, documents;
};

static const char *check_event(struct tally *tally, const yaml_event_t *event)
{
	const yaml_char_t *anchor, *tag;

	switch (event->type) {
	case YAML_DOCUMENT_START_EVENT:
		tally->documents++;
		return NULL;
	case YAML_SEQUENCE_END_EVENT:
	case YAML_MAPPING_END_EVENT:
		tally->depth--;
		return NULL;
	case YAML_SEQUENCE_START_EVENT:
		tally->depth++;
		anchor = event->data.sequence_start.anchor;
		tag = event->data.sequence_start.tag;
		break;
	case YAML_MAPPING_START_EVENT:
		tally->depth++;
		anchor = event->data.mapping_start.anchor;
		tag = event->data.mapping_start.tag;
		break;
	case YAML_SCALAR_EVENT:
		if (memchr(event->data.scalar.value, 0, event->data.scalar.length))
			return "this text has a NUL in it";
		/* A "---" with nothing after it. */
		if (!tally->depth && !event->data.scalar.length)
			return NULL;
		anchor = event->data.scalar.anchor;
		tag = event->data.scalar.tag;
		break;
	default:
		return NULL;
	}
	if (tally->documents > 1)
		return "a second document starts here; a file holds only one";
	if (tally->depth > PINFOLD_POLICY_DEPTH_MAX)
		return "lists and maps are nested more than 16 deep";
	if (anchor && ++tally->anchors > ANCHORS_MAX)
		return "the file has more than 1000 anchors";
	if (tag && strcmp((const char *)tag, YAML_STR_TAG))
		return "'!' starts a YAML tag, and none is known; to leave paths out, use 'except'";
	return NULL;
}

/* libyaml's loader is quadratic in nesting and in anchors, so check the limits in a first pass. */
static int check_events(const struct pinfold_document *document, yaml_parser_t *parser,
			const char *text, size_t size)
{
	struct tally tally = {};

	for (bool more = true; more;) {
		yaml_event_t event;
		const char *fault;
		yaml_mark_t mark;

		if (!yaml_parser_parse(parser, &event))
			return fail_syntax(document, parser, text, size);
		fault = check_event(&tally, &event);
		mark = event.start_mark;
		more = event.type != YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
		if (fault)
			return fail_at(document, mark, fault, "");
	}
	return 0;
}

static void start_parser(yaml_parser_t *parser, const char *text, size_t size)
{
	pinfold_must(yaml_parser_initialize(parser) ? parser : NULL);
	yaml_parser_set_input_string(parser, (const yaml_char_t *)text, size);
}

int pinfold_document_load_shipped(struct pinfold_document *document, const char *path,
				  const char *text, size_t size, struct pinfold_error *err)
{
	yaml_parser_t parser __cleanup(yaml_parser_delete) = {};

	document->path = path;
	document->err = err;
	start_parser(&parser, text, size);
	if (!yaml_parser_load(&parser, &document->yaml))
		return fail_syntax(document, &parser, text, size);
	return 0;
}

int pinfold_document_load(struct pinfold_document *document, const char *path, const char *text,
			  size_t size, struct pinfold_error *err)
{
	yaml_parser_t parser __cleanup(yaml_parser_delete) = {};

	document->path = path;
	document->err = err;
	start_parser(&parser, text, size);
	return check_events(document, &parser, text, size) ?:
		       pinfold_document_load_shipped(document, path, text, size, err);
}

void pinfold_document_release(struct pinfold_document *document)
{
	yaml_document_delete(&document->yaml);
}

static bool is_plain(const yaml_node_t *node, const char *text)
{
	return node->type == YAML_SCALAR_NODE &&
	       node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
	       !strcmp((const char *)node->data.scalar.value, text);
}

static bool is_empty(const yaml_node_t *node)
{
	return !node || is_plain(node, "") || is_plain(node, "null");
}

yaml_node_t *pinfold_document_root(struct pinfold_document *document)
{
	yaml_node_t *root = yaml_document_get_root_node(&document->yaml);

	return is_empty(root) ? NULL : root;
}

const char *pinfold_document_text(const struct pinfold_document *document, const yaml_node_t *node)
{
	if (node->type == YAML_SCALAR_NODE)
		return (const char *)node->data.scalar.value;
	pinfold_document_fail(document, node, "expected text, but this is a %s",
			      node->type == YAML_MAPPING_NODE ? "map" QUOTE_HINT : "list");
	return NULL;
}

static int visit(struct pinfold_document *document, const yaml_node_t *node, size_t depth)
{
	if (depth > PINFOLD_POLICY_DEPTH_MAX)
		return pinfold_document_fail(document, node, "aliases are nested more than %d deep",
					     PINFOLD_POLICY_DEPTH_MAX);
	if (++document->visits > VISITS_MAX)
		return pinfold_document_fail(document, node,
					     "with its aliases, the file has more than %d items",
					     VISITS_MAX);
	return 0;
}

static int add_items(struct pinfold_document *document, yaml_node_t *node,
		     struct pinfold_nodes *items, size_t depth)
{
	if (visit(document, node, depth))
		return -1;
	if (node->type != YAML_SEQUENCE_NODE) {
		if (!is_plain(node, ""))
			*pinfold_append(items->at, items->count) = node;
		return 0;
	}
	for (yaml_node_item_t *item = node->data.sequence.items.start;
	     item < node->data.sequence.items.top; item++)
		if (add_items(document, yaml_document_get_node(&document->yaml, *item), items,
			      depth + 1))
			return -1;
	return 0;
}

int pinfold_document_items(struct pinfold_document *document, yaml_node_t *node,
			   struct pinfold_nodes *items)
{
	if (is_empty(node))
		return 0;
	if (is_plain(node, "~"))
		return pinfold_document_fail(
			document, node,
			"to YAML a lone ~ is nothing; write \"~\" for the home folder, or [] for an empty list");
	return add_items(document, node, items, 0);
}

/* Returns the index of the key with the same text as @key, or -1. */
static ssize_t find_key(struct pinfold_document *document, const struct pinfold_nodes *pairs,
			const yaml_node_t *key)
{
	document->visits += pairs->count / 16;
	for (size_t i = 0; i < pairs->count; i += 2)
		if (!strcmp((const char *)pairs->at[i]->data.scalar.value,
			    (const char *)key->data.scalar.value))
			return i;
	return -1;
}

static int add_own_pairs(struct pinfold_document *document, yaml_node_t *node,
			 struct pinfold_nodes *pairs)
{
	for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
	     pair < node->data.mapping.pairs.top; pair++) {
		yaml_node_t *key = yaml_document_get_node(&document->yaml, pair->key);
		const char *text = pinfold_document_text(document, key);
		ssize_t first;

		if (!text || visit(document, key, 0))
			return -1;
		first = find_key(document, pairs, key);
		if (first >= 0)
			return pinfold_document_fail(
				document, key, "duplicate key '%.80s'; the first is on line %zu",
				text, pairs->at[first]->start_mark.line + 1);
		if (pairs->count == 2 * KEYS_MAX)
			return pinfold_document_fail(document, key, "a map has at most %d keys",
						     KEYS_MAX);
		*pinfold_append(pairs->at, pairs->count) = key;
		*pinfold_append(pairs->at, pairs->count) = yaml_document_get_node(&document->yaml,
										  pair->value);
	}
	return 0;
}

/* A key that is in @pairs already stays: a map's own keys beat those that it merges. */
static int add_pairs(struct pinfold_document *document, yaml_node_t *node,
		     struct pinfold_nodes *pairs, size_t depth)
{
	struct pinfold_nodes merged __nodes = {};
	struct pinfold_nodes own __nodes = {};

	if (node->type != YAML_MAPPING_NODE)
		return pinfold_document_fail(document, node,
					     "expected lines of 'key: value', but this is %s",
					     node->type == YAML_SCALAR_NODE ? "text" : "a list");
	if (visit(document, node, depth) || add_own_pairs(document, node, &own))
		return -1;
	for (size_t i = 0; i < own.count; i += 2) {
		if (is_plain(own.at[i], "<<")) {
			if (add_items(document, own.at[i + 1], &merged, depth))
				return -1;
		} else if (!depth || find_key(document, pairs, own.at[i]) < 0) {
			*pinfold_append(pairs->at, pairs->count) = own.at[i];
			*pinfold_append(pairs->at, pairs->count) = own.at[i + 1];
		}
	}
	for (size_t i = 0; i < merged.count; i++)
		if (add_pairs(document, merged.at[i], pairs, depth + 1))
			return -1;
	return 0;
}

int pinfold_document_pairs(struct pinfold_document *document, yaml_node_t *node,
			   struct pinfold_nodes *pairs)
{
	return is_empty(node) || is_plain(node, "~") ? 0 : add_pairs(document, node, pairs, 0);
}

static int find_word(const struct pinfold_document *document, const yaml_node_t *node,
		     const char *const *words, const char *what)
{
	struct pinfold_nearest nearest = { .typed = pinfold_document_text(document, node) };
	struct pinfold_buffer known __buffer = {};

	if (!nearest.typed)
		return -1;
	for (int i = 0; words[i]; i++)
		if (!strcmp(words[i], nearest.typed))
			return i;
	for (int i = 0; words[i]; i++) {
		pinfold_nearest_offer(&nearest, words[i]);
		pinfold_buffer_printf(&known, "%s%s", i ? ", " : "", words[i]);
	}
	if (pinfold_nearest_is_close(&nearest))
		return pinfold_document_fail(document, node,
					     "unknown %s '%.80s'; did you mean '%s'?", what,
					     nearest.typed, nearest.word);
	return pinfold_document_fail(document, node, "unknown %s '%.80s'; expected one of: %s",
				     what, nearest.typed, pinfold_buffer_text(&known));
}

int pinfold_document_fields(struct pinfold_document *document, yaml_node_t *node,
			    const char *const *keys, yaml_node_t **values)
{
	struct pinfold_nodes pairs __nodes = {};

	for (size_t i = 0; keys[i]; i++)
		values[i] = NULL;
	if (pinfold_document_pairs(document, node, &pairs))
		return -1;
	for (size_t i = 0; i < pairs.count; i += 2) {
		int index = find_word(document, pairs.at[i], keys, "key");

		if (index < 0)
			return -1;
		values[index] = pairs.at[i + 1];
	}
	return 0;
}

int pinfold_document_choice(const struct pinfold_document *document, const yaml_node_t *node,
			    const char *const *words, int *choice)
{
	if (!node)
		return 0;
	*choice = find_word(document, node, words, "value");
	return *choice < 0 ? -1 : 0;
}

int pinfold_document_boolean(const struct pinfold_document *document, const yaml_node_t *node,
			     bool *value)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };
	const char *text;

	if (!node)
		return 0;
	text = pinfold_document_text(document, node);
	for (size_t i = 0; text && i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*value = i % 2;
			return 0;
		}
	}
	return pinfold_document_fail(document, node, "expected true or false");
}
