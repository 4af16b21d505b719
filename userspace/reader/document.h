/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A YAML file that is read strictly, within the limits of a policy. Each call
 * that fails has set the error, as "file:line:column: cause".
 */
#ifndef PINFOLD_READER_DOCUMENT_H
#define PINFOLD_READER_DOCUMENT_H

#include <stdbool.h>
#include <yaml.h>

#include "util/cleanup.h"
#include "util/error.h"

struct pinfold_document {
	yaml_document_t yaml;
	const char *path;
	struct pinfold_error *err;
	size_t visits; /* aliases can make a small file stand for a huge one */
};

/* A list of nodes that the document owns. Starts out zeroed. */
struct pinfold_nodes {
	yaml_node_t **at;
	size_t count;
};

static inline void pinfold_nodes_release(struct pinfold_nodes *nodes)
{
	free(nodes->at);
}

#define __nodes __cleanup(pinfold_nodes_release)

/* @document starts out zeroed, and borrows @path and @err. */
int pinfold_document_load(struct pinfold_document *document, const char *path, const char *text,
			  size_t size, struct pinfold_error *err);
/* The same for one of Pinfold's own files. It skips the pass that checks the limits. */
int pinfold_document_load_shipped(struct pinfold_document *document, const char *path,
				  const char *text, size_t size, struct pinfold_error *err);
void pinfold_document_release(struct pinfold_document *document);

#define __document __cleanup(pinfold_document_release)

/* NULL for an empty file. Below, a NULL node is an empty map or list. */
yaml_node_t *pinfold_document_root(struct pinfold_document *document);

/* Returns -1. */
int pinfold_document_fail(const struct pinfold_document *document, const yaml_node_t *node,
			  const char *format, ...) __printf(3, 4);

/* A new "file:line:column". */
char *pinfold_document_origin(const struct pinfold_document *document, const yaml_node_t *node);

/* Adds key, value, key, value... to @pairs, with "<<" merged. No key comes twice. */
int pinfold_document_pairs(struct pinfold_document *document, yaml_node_t *node,
			   struct pinfold_nodes *pairs);

/* Sets each of @values to the value of the same one of @keys, which end in NULL, or to NULL. */
int pinfold_document_fields(struct pinfold_document *document, yaml_node_t *node,
			    const char *const *keys, yaml_node_t **values);

/* Adds the items of a list, and of lists in it. Any other value is a list of one. */
int pinfold_document_items(struct pinfold_document *document, yaml_node_t *node,
			   struct pinfold_nodes *items);

/* The text of a scalar, or NULL. */
const char *pinfold_document_text(const struct pinfold_document *document, const yaml_node_t *node);

/* Stores which of @words, which end in NULL, @node is. With no node, these two do nothing. */
int pinfold_document_choice(const struct pinfold_document *document, const yaml_node_t *node,
			    const char *const *words, int *choice);
int pinfold_document_boolean(const struct pinfold_document *document, const yaml_node_t *node,
			     bool *value);

#endif
