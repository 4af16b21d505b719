/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The commands at the head of a git push, and the report on them. See gitprotocol-pack(5). */
#ifndef PINFOLD_INTERCEPT_PUSH_H
#define PINFOLD_INTERCEPT_PUSH_H

#include <jansson.h>

#include "http/parse.h"

#define PINFOLD_PUSH_BYTES_MAX (1 << 20)

/* Starts out zeroed. */
struct pinfold_push {
	json_t *commands; /* an array of {ref, old, new} */
	json_t *reasons; /* why a command is refused, by its ref */
	bool sideband;
};

/* Reads up to the pack. A signed push is PINFOLD_PARSE_BAD. */
int pinfold_push_parse(struct pinfold_push *push, const char *data, size_t length);

/*
 * Judges each command by @credential. @known is the vault's, and @place names the repository there.
 * Returns a new array of the commands that are allowed only if they are fast-forwards.
 */
json_t *pinfold_push_judge(struct pinfold_push *push, const json_t *credential, const json_t *known,
			   const char *place);
/* Refuses @command, which turned out not to be one. */
void pinfold_push_refuse_forced(struct pinfold_push *push, const json_t *command);

/* Writes a report that rejects every ref: for its own reason if it has one, or else for @reason. */
void pinfold_push_write_report(const struct pinfold_push *push, const char *reason,
			       struct evbuffer *out);

/* Adds to @known each ref that the push has made, going by the server's @report. */
void pinfold_push_read_report(const struct pinfold_push *push, struct pinfold_span report,
			      json_t *known, const char *place);

void pinfold_push_clear(struct pinfold_push *push);

#endif
