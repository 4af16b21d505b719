// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/login_merge.h"

#include <string.h>

#include "credentials/login_file.h"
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

static json_t *token_at(json_t *login, const char *path)
{
	const char *key;
	json_t *object = pinfold_login_parent(login, path, &key);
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
static json_t *renewed(const struct pinfold_strv *tokens, json_t *original, json_t *copy)
{
	json_auto_t *login = json_deep_copy(original);
	bool has_token = false;

	pinfold_strv_for_each(path, tokens) {
		const char *key;
		json_t *object = pinfold_login_parent(login, path, &key);
		json_t *token = token_at(copy, path);

		has_token |= token && token_at(original, path);
		if (object && token)
			json_object_set(object, key, token);
	}
	return has_token && !conflict(login, copy) ? json_incref(login) : NULL;
}

/* A change outside wins. A login that was made in the label stays there. */
static void merge_login(const struct pinfold_strv *tokens, json_t *base, json_t **original,
			json_t **copy)
{
	json_t *login;

	if (!pinfold_login_same(*original, base)) {
		json_decref(*copy);
		*copy = json_incref(*original);
		return;
	}
	login = renewed(tokens, *original, *copy);
	if (login) {
		json_decref(*original);
		*original = login;
	}
}

static void merge_member(const struct pinfold_strv *tokens, const char *key, json_t *base,
			 json_t *original, json_t *copy)
{
	json_auto_t *outer = json_incref(member(original, key));
	json_auto_t *inner = json_incref(member(copy, key));

	merge_login(tokens, member(base, key), &outer, &inner);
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

static void merge_members(const struct pinfold_strv *tokens, json_t *base, json_t **original,
			  json_t **copy)
{
	bool changed = !pinfold_login_same(*original, base);
	json_auto_t *keys = NULL;
	const char *key;
	json_t *value;

	if (json_is_object(*original) && json_is_object(*copy)) {
		keys = pinfold_must(json_copy(*original));
		json_object_update(keys, base);
		json_object_foreach(keys, key, value)
			merge_member(tokens, key, base, *original, *copy);
	} else if (json_is_array(*original) && !changed) {
		for (size_t i = 0; i < json_array_size(*original); i++) {
			char *index __free = pinfold_format("%zu", i);

			merge_member(tokens, index, base, *original, *copy);
		}
	} else {
		merge_login(tokens, base, original, copy);
	}
}

static json_t *take_out(json_t *object, const char *key)
{
	json_t *value = json_incref(json_object_get(object, key));

	json_object_del(object, key);
	return value;
}

static void merge_with_container(const struct pinfold_login_shape *shape, json_t *base,
				 json_t **original, json_t **copy)
{
	json_auto_t *rest = json_copy(base);
	json_auto_t *agreed = take_out(rest, shape->container);
	json_auto_t *outer = take_out(*original, shape->container);
	json_auto_t *inner = take_out(*copy, shape->container);

	merge_login(&shape->tokens, rest, original, copy);
	merge_members(&shape->member_tokens, agreed, &outer, &inner);
	if (*copy && *copy == *original) {
		json_decref(*copy);
		*copy = json_copy(*original);
	}
	json_object_set(*original, shape->container, outer);
	json_object_set(*copy, shape->container, inner);
}

void pinfold_login_merge(const struct pinfold_login_shape *shape, json_t *base, json_t **original,
			 json_t **copy)
{
	if (shape->container)
		merge_with_container(shape, base, original, copy);
	else if (shape->member_tokens.count)
		merge_members(&shape->member_tokens, base, original, copy);
	else
		merge_login(&shape->tokens, base, original, copy);
}

void pinfold_login_shape_add(struct pinfold_login_shape *shape, const char *key_path)
{
	const char *star = strchr(key_path, '*');

	if (star && star != key_path && !shape->container)
		shape->container = pinfold_strndup(key_path, star - 1 - key_path);
	pinfold_strv_add(star ? &shape->member_tokens : &shape->tokens,
			 star ? star + strlen("*.") : key_path);
}

void pinfold_login_shape_clear(struct pinfold_login_shape *shape)
{
	pinfold_strv_clear(&shape->tokens);
	pinfold_strv_clear(&shape->member_tokens);
	free(shape->container);
}
