// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/record.h"

#include <sha2.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define VERSION 1
#define RECORD_BYTES_MAX (2 * PINFOLD_HELD_BYTES_MAX + (1 << 20))

#define FIELD(name) { #name, offsetof(struct pinfold_held_record, name) }
#define MEMBER(type, record, field) (*(type *)((char *)(record) + (field)->offset))
#define for_each_field(field, fields) \
	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++)

static const struct field {
	const char *key;
	size_t offset;
} texts[] = { FIELD(path),   FIELD(detail), FIELD(project), FIELD(workspace), FIELD(label),
	      FIELD(holder), FIELD(writer), FIELD(rule),    FIELD(reason) },
  flags[] = { FIELD(plain), FIELD(ready), FIELD(hidden), FIELD(resumed) },
  files[] = { FIELD(earlier), FIELD(held) };

static const char *const kinds[] = { "file", "setting", "committed", NULL };
static const char *const states[] = { "live", "waiting", "undone", NULL };

void pinfold_held_record_clear(struct pinfold_held_record *record)
{
	for_each_field(field, texts)
		free(MEMBER(char *, record, field));
	pinfold_held_file_clear(&record->earlier);
	pinfold_held_file_clear(&record->held);
	*record = (struct pinfold_held_record){};
}

void pinfold_held_records_take(struct pinfold_held_records *records,
			       struct pinfold_held_record *record)
{
	*pinfold_append(records->items, records->count) = *record;
	*record = (struct pinfold_held_record){};
}

static int by_path(const void *a, const void *b)
{
	const struct pinfold_held_record *left = a, *right = b;

	return strcmp(left->path, right->path) ?: strcmp(left->detail ?: "", right->detail ?: "");
}

void pinfold_held_records_sort(struct pinfold_held_records *records)
{
	if (records->count)
		qsort(records->items, records->count, sizeof(*records->items), by_path);
}

void pinfold_held_records_clear(struct pinfold_held_records *records)
{
	while (records->count)
		pinfold_held_record_clear(&records->items[--records->count]);
	free(pinfold_take(records->items));
}

char *pinfold_held_record_place(const struct pinfold_held_store *store,
				const struct pinfold_held_record *record)
{
	struct pinfold_buffer key __buffer = {};
	char hash[SHA256_DIGEST_STRING_LENGTH];

	pinfold_buffer_add_word(&key, kinds[record->kind]);
	pinfold_buffer_add_word(&key, record->path);
	pinfold_buffer_add_word(&key, record->detail ?: "");
	return pinfold_path_join(store->path, SHA256Data((uint8_t *)key.data, key.length, hash));
}

int pinfold_held_record_write(const struct pinfold_held_store *store,
			      const struct pinfold_held_record *record, struct pinfold_error *err)
{
	json_auto_t *header = json_pack("{s:i,s:s,s:s,s:I}", "v", VERSION, "kind",
					kinds[record->kind], "state", states[record->state], "run",
					(json_int_t)record->run);
	char *place __free = pinfold_held_record_place(store, record), *line __free = NULL;
	struct pinfold_buffer bytes __buffer = {};

	for_each_field(field, texts)
		if (MEMBER(char *, record, field))
			json_object_set_new(header, field->key,
					    pinfold_json_from_bytes(MEMBER(char *, record, field)));
	for_each_field(field, flags)
		json_object_set_new(header, field->key, json_boolean(MEMBER(bool, record, field)));
	for_each_field(field, files) {
		const struct pinfold_held_file *file = &MEMBER(struct pinfold_held_file, record,
							       field);

		json_object_set_new(header, field->key,
				    json_pack("{si sI sI}", "mode", file->mode, "mtime",
					      (json_int_t)file->mtime, "size",
					      (json_int_t)file->content.size));
	}
	line = pinfold_must(json_dumps(header, JSON_COMPACT));
	pinfold_buffer_printf(&bytes, "%s\n", line);
	pinfold_buffer_add(&bytes, record->earlier.content.data ?: "",
			   record->earlier.content.size);
	pinfold_buffer_add(&bytes, record->held.content.data ?: "", record->held.content.size);
	return pinfold_held_store_save(place, &bytes, !record->plain, err);
}

static int find_word(const char *const *words, const char *word)
{
	for (int i = 0; words[i]; i++)
		if (!strcmp(words[i], word))
			return i;
	return -1;
}

/* Takes the bytes of the file that @json describes from the start of @rest. */
static bool take_file(const json_t *json, struct pinfold_content *rest,
		      struct pinfold_held_file *file)
{
	const struct pinfold_held_file view = {
		pinfold_json_integer(json, "mode"),
		pinfold_json_integer(json, "mtime"),
		{ rest->data, pinfold_json_integer(json, "size") },
	};

	if (view.content.size > rest->size)
		return false;
	if (view.mode)
		*file = pinfold_held_file_copy(&view);
	rest->data += view.content.size;
	rest->size -= view.content.size;
	return true;
}

static bool read_place(const char *place, struct pinfold_held_record *record)
{
	struct pinfold_content rest = {};
	char *bytes __free = pinfold_file_read(AT_FDCWD, place, RECORD_BYTES_MAX, &rest.size);
	char *end = bytes ? strchr(bytes, '\n') : NULL;
	json_auto_t *header = end ? json_loadb(bytes, end - bytes, 0, NULL) : NULL;
	int kind = find_word(kinds, pinfold_json_string(header, "kind"));
	int state = find_word(states, pinfold_json_string(header, "state"));
	bool whole = pinfold_json_integer(header, "v") == VERSION && kind >= 0 && state >= 0;

	if (!whole)
		return false;
	*record = (struct pinfold_held_record){ kind, state,
						.run = pinfold_json_integer(header, "run") };
	rest = (struct pinfold_content){ end + 1, rest.size - (end + 1 - bytes) };
	for_each_field(field, texts)
		MEMBER(char *, record,
		       field) = pinfold_json_to_bytes(json_object_get(header, field->key));
	for_each_field(field, flags)
		MEMBER(bool, record, field) = json_is_true(json_object_get(header, field->key));
	for_each_field(field, files)
		whole &= take_file(json_object_get(header, field->key), &rest,
				   &MEMBER(struct pinfold_held_file, record, field));
	if (whole && record->path && *record->path == '/' && record->project)
		return true;
	pinfold_held_record_clear(record);
	return false;
}

bool pinfold_held_record_read(const struct pinfold_held_store *store,
			      const struct pinfold_held_record *key,
			      struct pinfold_held_record *record)
{
	char *place __free = pinfold_held_record_place(store, key);

	return read_place(place, record);
}

void pinfold_held_store_list(const struct pinfold_held_store *store,
			     struct pinfold_held_records *records)
{
	DIR *folder __closedir = opendir(store->path);
	const struct dirent *entry;

	while (folder && (entry = readdir(folder))) {
		char *place __free = pinfold_path_join(store->path, entry->d_name);
		struct pinfold_held_record record;

		if (strlen(entry->d_name) == 2 * SHA256_DIGEST_LENGTH && read_place(place, &record))
			pinfold_held_records_take(records, &record);
	}
	pinfold_held_records_sort(records);
}

void pinfold_held_record_remove(const struct pinfold_held_store *store,
				const struct pinfold_held_record *record)
{
	char *place __free = pinfold_held_record_place(store, record);
	char *shown __free = pinfold_format("%s" PINFOLD_HELD_SHOWN, place);

	unlink(place);
	unlink(shown);
}
