// SPDX-License-Identifier: GPL-2.0-or-later
#include "credentials/settings_file.h"

#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define SETTINGS_BYTES_MAX (16 << 20)
#define DEPTH_MAX 8

/* Debian has no C library for TOML. What this doesn't understand, it skips to the end of the line. */
static void skip_space(const char **at, const char *space)
{
	for (*at += strspn(*at, space); **at == '#'; *at += strspn(*at, space))
		*at = strchrnul(*at, '\n');
}

/* Text of several lines is skipped whole, so that none of it passes for a setting. */
static json_t *read_string(const char **at)
{
	const char *start = *at, *end = start + 1;
	char triple[] = { *start, *start, *start, '\0' };

	if (pinfold_text_starts(start, triple)) {
		end = strstr(start + strlen(triple), triple);
		*at = end ? end + strlen(triple) : strchr(start, '\0');
		return NULL;
	}
	while (*end && *end != *start && *end != '\n')
		end += *start == '"' && *end == '\\' && end[1] ? 2 : 1;
	*at = end + (*end == *start);
	return *start == '"' ? json_loadb(start, *at - start, JSON_DECODE_ANY, NULL) :
			       json_stringn(start + 1, end - start - 1);
}

/* Reads "a.b.c" as far as its last key, which it returns. Moves *@table to the one that holds that. */
static json_t *read_key(const char **at, json_t **table)
{
	for (int depth = 0; depth < DEPTH_MAX; depth++) {
		size_t bare = strspn(*at += strspn(*at, " \t"), PINFOLD_ALNUM "_-");
		json_auto_t *key = **at == '"' || **at == '\'' ? read_string(at) :
								 json_stringn(*at, bare);
		const char *name = json_string_value(key);

		*at += bare + strspn(*at + bare, " \t");
		if (**at != '.')
			return json_incref(key);
		++*at;
		if (!json_object_get(*table, name))
			json_object_set_new(*table, name, json_object());
		*table = json_object_get(*table, name);
	}
	return NULL;
}

static void read_pair(const char **at, json_t *table, int depth);

static json_t *read_value(const char **at, int depth)
{
	const char *start = *at += strspn(*at, " \t");
	json_t *value;

	if (*start == '"' || *start == '\'')
		return read_string(at);
	if (depth == DEPTH_MAX || (*start != '[' && *start != '{')) {
		*at += strcspn(start, ",]}\n");
		return pinfold_text_starts(start, "true")  ? json_true() :
		       pinfold_text_starts(start, "false") ? json_false() :
							     NULL;
	}
	value = *start == '[' ? json_array() : json_object();
	do {
		++*at;
		skip_space(at, " \t\r\n");
		if (*start == '[')
			json_array_append_new(value, read_value(at, depth + 1));
		else
			read_pair(at, value, depth + 1);
		skip_space(at, " \t\r\n");
	} while (**at == ',');
	*at += **at == ']' || **at == '}';
	return value;
}

static void read_pair(const char **at, json_t *table, int depth)
{
	json_auto_t *key = read_key(at, &table);

	if (**at != '=')
		return;
	++*at;
	json_object_set_new(table, json_string_value(key), read_value(at, depth));
}

/* Each table of an array of tables becomes a member of one object. */
static json_t *read_header(const char **at, json_t *table)
{
	bool repeats = (*at)[1] == '[';
	json_auto_t *key = NULL;
	char *name __free = NULL;

	*at += 1 + repeats;
	key = read_key(at, &table);
	name = pinfold_format("%zu",
			      json_object_size(json_object_get(table, json_string_value(key))));

	if (!json_object_get(table, json_string_value(key)))
		json_object_set_new(table, json_string_value(key), json_object());
	table = json_object_get(table, json_string_value(key));
	if (repeats)
		json_object_set_new(table, name, json_object());
	return repeats ? json_object_get(table, name) : table;
}

static json_t *read_toml(const char *at)
{
	json_t *root = pinfold_must(json_object()), *table = root;

	for (skip_space(&at, " \t\r\n"); *at; skip_space(&at, " \t\r\n")) {
		if (*at == '[')
			table = read_header(&at, root);
		else
			read_pair(&at, table, 0);
		at = strchrnul(at, '\n');
	}
	return root;
}

/* Lines of NAME=VALUE, as the dotenv package for Node.js reads them. */
static json_t *read_dotenv(const char *at)
{
	json_t *variables = pinfold_must(json_object());

	for (skip_space(&at, " \t\r\n"); *at; skip_space(&at, " \t\r\n")) {
		const char *name = at +
				   (pinfold_text_starts(at, "export ") ? strlen("export ") : 0);
		size_t name_length = strspn(name, PINFOLD_ALNUM "_"), length;
		const char *value = name + name_length + strspn(name + name_length, " \t"), *end;

		at = strchrnul(at, '\n');
		if (!name_length || *value++ != '=')
			continue;
		value += strspn(value, " \t");
		end = *value && strchr("\"'`", *value) ? strchr(value + 1, *value) : NULL;
		if (end) {
			length = end - ++value;
			at = strchrnul(end, '\n');
		} else {
			for (length = strcspn(value, "#\r\n");
			     length && strchr(" \t", value[length - 1]);)
				length--;
		}
		json_object_setn_new(variables, name, name_length, json_stringn(value, length));
	}
	return variables;
}

json_t *pinfold_settings_parse(const char *path, const char *text)
{
	text = pinfold_text_past_byte_order_mark(text);
	if (pinfold_text_ends(path, ".toml"))
		return read_toml(text);
	if (pinfold_text_ends(path, "/.env"))
		return read_dotenv(text);
	return *text ? json_loads(text, 0, NULL) : json_object();
}

json_t *pinfold_settings_file_read(const char *path)
{
	char *text __free = pinfold_file_read(AT_FDCWD, path, SETTINGS_BYTES_MAX, NULL);
	json_t *settings = text ? pinfold_settings_parse(path, text) : NULL;

	if (text)
		errno = EINVAL;
	return settings;
}
