// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/saved_grants.h"

#include <sys/file.h>

#include "reader/limits.h"
#include "reader/print.h"
#include "reader/source.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/file.h"
#include "util/path.h"

#define HEAD "# From `pinfold allow --save` and `pinfold approve`. You may edit it; comments are lost.\n"
#define ROOT 1

/* Nodes are libyaml's numbers, and 0 is none. */
static int new_text(yaml_document_t *yaml, const char *text)
{
	return yaml_document_add_scalar(yaml, NULL, (const yaml_char_t *)text, -1,
					YAML_ANY_SCALAR_STYLE);
}

static bool is_text(yaml_document_t *yaml, int number, const char *text)
{
	const yaml_node_t *node = yaml_document_get_node(yaml, number);

	return node->type == YAML_SCALAR_NODE && !strcmp((char *)node->data.scalar.value, text);
}

/* Finds or adds the value of @key in @map. It must be of @type, or have been left empty. */
static int member(yaml_document_t *yaml, int map, const char *key, yaml_node_type_t type)
{
	const yaml_node_t *node = yaml_document_get_node(yaml, map);
	yaml_node_pair_t *pair, *end;
	int value;

	if (!node || node->type != YAML_MAPPING_NODE)
		return 0;
	end = node->data.mapping.pairs.top;
	for (pair = node->data.mapping.pairs.start; pair < end; pair++)
		if (is_text(yaml, pair->key, key))
			break;
	if (pair < end && !is_text(yaml, pair->value, ""))
		return yaml_document_get_node(yaml, pair->value)->type == type ? pair->value : 0;

	value = type == YAML_MAPPING_NODE ?
			yaml_document_add_mapping(yaml, NULL, YAML_BLOCK_MAPPING_STYLE) :
			yaml_document_add_sequence(yaml, NULL, YAML_BLOCK_SEQUENCE_STYLE);
	if (pair < end)
		pair->value = value;
	else
		yaml_document_append_mapping_pair(yaml, map, new_text(yaml, key), value);
	return value;
}

static int add_item(struct pinfold_document *document, enum pinfold_grant kind, const char *text)
{
	static const char *const keys[][2] = {
		[PINFOLD_GRANT_READ] = { "files", "read" },
		[PINFOLD_GRANT_WRITE] = { "files", "write" },
		[PINFOLD_GRANT_SOCKET] = { "network", "sockets" },
		[PINFOLD_GRANT_HOLD] = { "files", "hold" },
		[PINFOLD_GRANT_HOST] = { "network", "allow" },
	};
	yaml_document_t *yaml = &document->yaml;
	const yaml_node_t *node;
	int list, item;

	if (!yaml_document_get_root_node(yaml))
		yaml_document_add_mapping(yaml, NULL, YAML_BLOCK_MAPPING_STYLE);
	list = member(yaml, member(yaml, ROOT, keys[kind][0], YAML_MAPPING_NODE), keys[kind][1],
		      YAML_SEQUENCE_NODE);
	if (!list)
		return pinfold_error_set(document->err, "%s: %s.%s is not a list", document->path,
					 keys[kind][0], keys[kind][1]);

	node = yaml_document_get_node(yaml, list);
	for (int *at = node->data.sequence.items.start; at < node->data.sequence.items.top; at++)
		if (is_text(yaml, *at, text))
			return 0;
	item = new_text(yaml, text);
	if (!item)
		return pinfold_error_set(document->err, "a policy holds only UTF-8");
	yaml_document_append_sequence_item(yaml, list, item);
	return 0;
}

static int collect(void *out, unsigned char *bytes, size_t size)
{
	pinfold_buffer_add(out, bytes, size);
	return 1;
}

/* Checks that the new text is a valid policy. Otherwise the project's next run would not start. */
static int read_back(const struct pinfold_document *document, struct pinfold_buffer *text)
{
	struct pinfold_source source __cleanup(pinfold_source_release) = {
		.path = pinfold_strdup(document->path),
		.name = pinfold_strdup("saved"),
	};

	if (text->length > PINFOLD_POLICY_BYTES_MAX)
		return pinfold_error_set(document->err, "%s is full", document->path);
	return pinfold_source_read(&source, pinfold_buffer_text(text), text->length, document->err);
}

static int write_out(struct pinfold_document *document)
{
	yaml_emitter_t emitter __cleanup(yaml_emitter_delete) = {};
	struct pinfold_buffer out __buffer = {};

	pinfold_buffer_puts(&out, HEAD);
	document->yaml.start_implicit = 1;
	document->yaml.end_implicit = 1;
	if (!yaml_emitter_initialize(&emitter))
		abort();
	yaml_emitter_set_output(&emitter, collect, &out);
	yaml_emitter_set_unicode(&emitter, 1);
	yaml_emitter_set_width(&emitter, -1);
	if (!yaml_emitter_dump(&emitter, &document->yaml) || !yaml_emitter_close(&emitter))
		return pinfold_error_set(document->err, "can't write %s: %s", document->path,
					 emitter.problem ?: "out of memory");
	if (read_back(document, &out))
		return -1;
	if (pinfold_file_replace(AT_FDCWD, document->path, 0600, out.data, out.length))
		return pinfold_error_errno(document->err, "can't write %s", document->path);
	return 0;
}

int pinfold_saved_add(const char *path, enum pinfold_grant kind, const char *target,
		      struct pinfold_error *err)
{
	char *item __free = kind == PINFOLD_GRANT_HOST ? pinfold_strdup(target) :
							 pinfold_glob_escape(target);
	char *lock_path __free = pinfold_format("%s.lock", path);
	struct pinfold_document document __document = {};
	char *text __free = NULL;
	int lock __close = -1;
	size_t size = 0;

	/*
	 * Other runs of the project save here too. The lock is hidden, so that no label can hold
	 * it.
	 */
	if (!pinfold_path_make_parents(path))
		lock = open(lock_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0200);
	if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB))
		return pinfold_error_errno(err, "can't lock %s", path);

	text = pinfold_file_read(AT_FDCWD, path, PINFOLD_POLICY_BYTES_MAX, &size);
	if (!text && errno != ENOENT)
		return pinfold_error_errno(err, "can't read %s", path);
	if (!text) {
		text = pinfold_strdup("version: 1\n");
		size = strlen(text);
	}
	if (pinfold_document_load(&document, path, text, size, err) ||
	    add_item(&document, kind, item))
		return -1;
	return write_out(&document);
}
