// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/login_merge.h"

#include <string.h>

#include "util/alloc.h"

/* For an array, @key is an index in decimal. */
static json_t *member(const json_t *value, const char *key)
{
	return json_is_array(value) ? json_array_get(value, atoi(key)) :
				      json_object_get(value, key);
}

bool pinfold_login_same(const json_t *one, const json_t *other)
{
	return one == other || json_equal(one, other);
}

/* Returns the object that holds the last key of @path, or NULL, and points @key at that key. */
static json_t *parent_of(json_t *login, const char *path, const char **key)
{
	const char *dot;

	for (*key = path; (dot = strchr(*key, '.')); *key = dot + 1)
		login = json_object_getn(login, *key, dot - *key);
	return json_is_object(login) ? login : NULL;
}

static json_t *token_at(json_t *login, const char *path)
{
	const char *key;
	json_t *object = parent_of(login, path, &key);
	json_t *token = json_object_get(object, key);

	return json_is_number(token) || json_string_length(token) ? token : NULL;
}

/* Whether the two differ in a string that both have, such as an account, a server or a client. */
static bool conflict(json_t *one, json_t *other)
{
	const char *key;
	json_t *value;

	json_object_foreach(one, key, value)
		if (conflict(value, json_object_get(other, key)))
			return true;
	return json_is_string(one) && json_is_string(other) && !json_equal(one, other);
}

/* Returns a new login: @original with the tokens of @copy. NULL unless @copy renews it. */
static json_t *renewed(const struct pinfold_login_shape *shape, json_t *original, json_t *copy)
{
	json_auto_t *login = json_deep_copy(original);
	bool has_token = false;

	pinfold_strv_for_each(path, &shape->tokens) {
		const char *key;
		json_t *object = parent_of(login, path, &key);
		json_t *token = token_at(copy, path);

		has_token |= token && token_at(original, path);
		if (object && token)
			json_object_set(object, key, token);
	}
	return has_token && !conflict(login, copy) ? json_incref(login) : NULL;
}

/* A change outside wins. A login that was made in the label stays there. */
static void merge_login(const struct pinfold_login_shape *shape, json_t *base, json_t **original,
			json_t **copy)
{
	json_t *login;

	if (!pinfold_login_same(*original, base)) {
		json_decref(*copy);
		*copy = json_incref(*original);
		return;
	}
	login = renewed(shape, *original, *copy);
	if (login) {
		json_decref(*original);
		*original = login;
	}
}

static void merge_member(const struct pinfold_login_shape *shape, const char *key, json_t *base,
			 json_t *original, json_t *copy)
{
	json_auto_t *outer = json_incref(member(original, key));
	json_auto_t *inner = json_incref(member(copy, key));

	merge_login(shape, member(base, key), &outer, &inner);
	if (json_is_array(original)) {
		json_array_set(original, atoi(key), outer);
		return;
	}
	if (outer)
		json_object_set(original, key, outer);
	if (inner)
		json_object_set(copy, key, inner);
	else
		json_object_del(copy, key);
}

void pinfold_login_merge(const struct pinfold_login_shape *shape, json_t *base, json_t **original,
			 json_t **copy)
{
	bool changed = !pinfold_login_same(*original, base);
	json_auto_t *keys = NULL;
	const char *key;
	json_t *value;

	if (shape->several && json_is_object(*original) && json_is_object(*copy)) {
		keys = pinfold_must(json_copy(*original));
		json_object_update(keys, base);
		json_object_foreach(keys, key, value)
			merge_member(shape, key, base, *original, *copy);
	} else if (shape->several && json_is_array(*original) && !changed) {
		for (size_t i = 0; i < json_array_size(*original); i++) {
			char *index __free = pinfold_format("%zu", i);

			merge_member(shape, index, base, *original, *copy);
		}
	} else {
		merge_login(shape, base, original, copy);
	}
}
