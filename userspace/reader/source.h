/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One policy file, before it is merged with others. */
#ifndef PINFOLD_READER_SOURCE_H
#define PINFOLD_READER_SOURCE_H

#include "reader/document.h"
#include "rules/policy.h"

/*
 * A level is a setting whose values run from loose to tight, so that the floor can set a
 * minimum.
 */
enum pinfold_level {
	PINFOLD_LEVEL_MODE,
	PINFOLD_LEVEL_FLAGGED, /* review, protect */
	PINFOLD_LEVEL_DETECTIONS, /* alert, respond */
	PINFOLD_LEVEL_HOLDING, /* allow, forbid */
	PINFOLD_LEVEL_REMOTE_TOOLS, /* allow, forbid */
	PINFOLD_LEVELS
};

/* The key of each, and its values up to a NULL. */
extern const char *const pinfold_level_keys[PINFOLD_LEVELS];
extern const char *const pinfold_level_words[PINFOLD_LEVELS][4];

/* The kinds of rule that are keys of "files". */
#define PINFOLD_FILE_KINDS 11
extern const enum pinfold_rule_kind pinfold_file_kinds[PINFOLD_FILE_KINDS];

/* The caller sets @path, @name and @shipped, and zeroes the rest. */
struct pinfold_source {
	char *path;
	char *name; /* which its rules' names begin with */
	bool shipped;
	bool floor;

	struct pinfold_policy policy; /* its content, except for the fields below */
	struct pinfold_settings extends; /* each with where it is written, as its value */
	struct pinfold_settings lift; /* likewise */
	struct pinfold_settings origins; /* of the keys that a floor can bound: "mode", "pids" */
	int levels[PINFOLD_LEVELS]; /* each counts only if its key has an origin */
	size_t patterns;
	size_t pattern_bytes;
};

int pinfold_source_read(struct pinfold_source *source, const char *text, size_t size,
			struct pinfold_error *err);
void pinfold_source_release(struct pinfold_source *source);

/* These add the entries of @node as rules of @kind, or as hosts. They are in read_rules.c. */
int pinfold_source_read_rules(struct pinfold_source *source, struct pinfold_document *document,
			      yaml_node_t *node, enum pinfold_rule_kind kind);
int pinfold_source_read_hosts(struct pinfold_source *source, struct pinfold_document *document,
			      yaml_node_t *node, const char *key, struct pinfold_hosts *hosts);
/* Returns the new whole name of an entry, whose own is at @node if it has one. */
char *pinfold_source_read_name(const struct pinfold_source *source,
			       const struct pinfold_document *document, const yaml_node_t *node,
			       const char *usual);

/* This is in read_credentials.c. */
int pinfold_source_read_credentials(struct pinfold_source *source,
				    struct pinfold_document *document, yaml_node_t *node);

/* Starts out zeroed. A source comes after those that it extends. */
struct pinfold_sources {
	struct pinfold_source **at;
	size_t count;
};

#endif
