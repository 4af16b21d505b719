// SPDX-License-Identifier: GPL-2.0-or-later
#include "guard/json.h"

#include <ctype.h>

#include "util/alloc.h"
#include "util/text.h"

#define ESCAPE_LENGTH 6
#define SECRET_END_MIN 16

const struct pinfold_guard_traits pinfold_guard_json_traits = { .size_max = 16 << 20 };

/* A place in both documents, with what is left of each key path that leads through it. */
struct place {
	const struct place *parent;
	const char *key;
	const struct pinfold_guard_change *change;
	bool is_secret; /* its new value is one of the run's secrets, or the end of one */
	struct pinfold_strv locked;
	struct pinfold_strv mutable;
	bool is_locked;
};

/* 'h' for an escape of a high surrogate, 'l' for one of a low surrogate, otherwise 0. */
static char surrogate_at(const char *text)
{
	if (strncmp(text, "\\u", 2) || tolower((unsigned char)text[2]) != 'd' ||
	    !isxdigit((unsigned char)text[3]) || text[3] < '8' ||
	    !isxdigit((unsigned char)text[4]) || !isxdigit((unsigned char)text[5]))
		return 0;
	return strchr("89abAB", text[3]) ? 'h' : 'l';
}

/* JavaScript writes half a pair where it has cut a string short, and Jansson refuses that. */
static void mend_surrogates(char *text)
{
	while ((text = strchr(text, '\\')) && text[1]) {
		char half = surrogate_at(text);

		if (half == 'h' && surrogate_at(text + ESCAPE_LENGTH) == 'l')
			text += ESCAPE_LENGTH;
		else if (half)
			memcpy(text, "\\ufffd", ESCAPE_LENGTH);
		text += 2;
	}
}

static json_t *parse(const struct pinfold_content *content, const char *which,
		     struct pinfold_error *why)
{
	char *copy __free = pinfold_strdup(content->data);
	const char *text = copy;
	json_error_t error;
	json_t *root;

	if (strlen(copy) != content->size) {
		pinfold_error_set(why, "the %s content is not JSON: it holds a NUL", which);
		return NULL;
	}
	text = pinfold_text_past_byte_order_mark(text);
	if (pinfold_text_consists_of(text, " \t\r\n"))
		return json_object();

	mend_surrogates(copy);
	root = json_loads(text, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL,
			  &error);
	if (!root)
		pinfold_error_set(why, "the %s content is not plain JSON: line %d: %s", which,
				  error.line, error.text);
	return root;
}

/* Programs write out their defaults, which must not count as a change. */
static bool is_empty(const json_t *value)
{
	if (!value || json_is_null(value) || json_is_false(value))
		return true;
	return !json_is_true(value) && !json_is_number(value) && !json_object_size(value) &&
	       !json_array_size(value) && !json_string_length(value);
}

/* Moves the first key of @path to @key, and returns the rest: NULL after the last. */
static const char *split_key(const char *path, struct pinfold_buffer *key)
{
	for (; *path && *path != '.'; path++) {
		if (path[0] == '\\' && path[1])
			path++;
		pinfold_buffer_add(key, path, 1);
	}
	return *path ? path + 1 : NULL;
}

/* Takes each of @paths one step, to @place. Returns whether one ends there. */
static bool follow(const struct pinfold_strv *paths, const struct place *place,
		   int (*differ)(const char *, const char *), struct pinfold_strv *rests)
{
	bool ends = false;

	pinfold_strv_for_each(path, paths) {
		struct pinfold_buffer first __buffer = {};
		const char *rest = split_key(path, &first);
		const char *key = pinfold_buffer_text(&first);

		if (pinfold_text_starts(path, "$") && !strcmp(key, "$WORKSPACE"))
			key = place->change->workspace;
		else if (pinfold_text_starts(path, "$") && !strcmp(key, "$SECRET"))
			key = place->is_secret ? place->key : NULL;
		else if (pinfold_text_starts(path, "*") && !strcmp(key, "*"))
			key = place->key;
		if (!key || differ(key, place->key))
			continue;
		if (rest)
			pinfold_strv_add(rests, rest);
		ends |= !rest;
	}
	return ends;
}

static void leave(struct place *place)
{
	pinfold_strv_clear(&place->locked);
	pinfold_strv_clear(&place->mutable);
}

static void spell(const struct place *place, struct pinfold_buffer *out)
{
	if (place->parent->parent) {
		spell(place->parent, out);
		pinfold_buffer_puts(out, ".");
	}
	pinfold_buffer_printf(out, "%.160s", place->key);
}

/* The first member of @one that @other doesn't share. */
static const char *odd_member(json_t *one, const json_t *other)
{
	const char *key;
	json_t *value;

	json_object_foreach(one, key, value)
		if (!json_equal(value, json_object_get(other, key)))
			return key;
	return NULL;
}

static int refuse(const struct place *place, json_t *before, json_t *after,
		  struct pinfold_error *why)
{
	const struct place member = {
		.parent = place,
		.key = odd_member(after, before) ?: odd_member(before, after),
	};
	struct pinfold_buffer path __buffer = {};

	spell(member.key ? &member : place, &path);
	return pinfold_error_set(why, "%s is locked; change it outside Pinfold",
				 pinfold_buffer_text(&path));
}

/* Claude Code notes the end of an API key when the user agrees to use it. */
static bool ends_secret(const struct pinfold_guard_change *change, const json_t *value)
{
	if (!change->secrets || !json_is_string(value) ||
	    strlen(json_string_value(value)) < SECRET_END_MIN)
		return false;
	pinfold_strv_for_each(secret, change->secrets)
		if (pinfold_text_ends(secret, json_string_value(value)))
			return true;
	return false;
}

static bool may_have_members(const json_t *value)
{
	return json_is_object(value) || json_is_array(value) || is_empty(value);
}

static int compare_members(const struct place *place, json_t *before, json_t *after,
			   struct pinfold_error *why);

static int compare(const struct place *parent, const char *key, json_t *before, json_t *after,
		   struct pinfold_error *why)
{
	struct place place __cleanup(leave) = {
		.parent = parent,
		.key = key,
		.change = parent->change,
		.is_secret = ends_secret(parent->change, after),
	};

	if (json_equal(before, after) || (is_empty(before) && is_empty(after)) ||
	    follow(&parent->mutable, &place, strcmp, &place.mutable))
		return 0;

	/*
	 * Go's decoder matches keys in any letter case. JavaScript, when it copies an
	 * object, makes the members of "__proto__" look like that object's own.
	 */
	place.is_locked = follow(&parent->locked, &place, strcasecmp, &place.locked) ||
			  parent->is_locked || !strcmp(key, "__proto__");
	if (!place.is_locked && !place.locked.count)
		return 0;
	if (place.is_locked &&
	    !(place.mutable.count && may_have_members(before) && may_have_members(after)))
		return refuse(&place, before, after, why);
	return compare_members(&place, before, after, why);
}

/* An array is an object whose keys are numbers, and anything else has no members. */
static json_t *members_of(json_t *value)
{
	json_t *members, *item;
	size_t index;

	if (json_is_object(value))
		return json_incref(value);
	members = pinfold_must(json_object());
	json_array_foreach(value, index, item) {
		char *key __free = pinfold_format("%zu", index);

		if (json_object_set(members, key, item))
			abort();
	}
	return members;
}

static int compare_members(const struct place *place, json_t *before, json_t *after,
			   struct pinfold_error *why)
{
	json_auto_t *old = members_of(before);
	json_auto_t *new = members_of(after);
	const char *key;
	json_t *value;

	json_object_foreach(new, key, value)
		if (compare(place, key, json_object_get(old, key), value, why))
			return -1;
	json_object_foreach(old, key, value)
		if (!json_object_get(new, key) && compare(place, key, value, NULL, why))
			return -1;
	return 0;
}

int pinfold_guard_check_json_rule(const struct pinfold_rule *rule,
				  const struct pinfold_guard_change *change,
				  struct pinfold_error *why)
{
	const struct place root = {
		.change = change,
		.locked = rule->locked,
		.mutable = rule->mutable,
	};
	json_auto_t *before = parse(&change->before, "present", why);
	json_auto_t *after = before ? parse(&change->after, "new", why) : NULL;

	return after ? compare_members(&root, before, after, why) : -1;
}

int pinfold_guard_check_json(const struct pinfold_guard_change *change, struct pinfold_error *why)
{
	for (size_t i = 0; i < change->book->count; i++) {
		const struct pinfold_rule *rule = change->book->rules[i];

		if (rule->kind == PINFOLD_RULE_GUARD && rule->format == PINFOLD_GUARD_JSON &&
		    pinfold_rule_matches(rule, change->path) &&
		    pinfold_guard_check_json_rule(rule, change, why))
			return -1;
	}
	return 0;
}
