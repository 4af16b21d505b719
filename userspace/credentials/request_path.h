/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The path of an HTTP request, in each way that a server may read it. A rule that allows must match
 * both strict readings. A rule that denies need only match the loose one.
 */
#ifndef PINFOLD_CREDENTIALS_REQUEST_PATH_H
#define PINFOLD_CREDENTIALS_REQUEST_PATH_H

#include <jansson.h>
#include <stdbool.h>

#include "util/cleanup.h"

/* Starts out zeroed. */
struct pinfold_request_path {
	char *sent; /* as it was sent, without the query */
	char *query; /* after the "?"; "" if there is none */
	char *decoded;
	char *segmented; /* decoded but for %2F, which many servers take as part of a segment */
	char *loose; /* decoded, in lower case, with no ";parameter", spare slash or final dot */
};

/* Returns NULL, or why servers would differ too much on @target. Sets @sent in any case. */
const char *pinfold_request_path_read(struct pinfold_request_path *path, const char *target);
void pinfold_request_path_clear(struct pinfold_request_path *path);

/* Returns @text, which may be as a person typed it, to compare with a path's @segmented. */
char *pinfold_request_path_segment(const char *text);

#define __request_path __cleanup(pinfold_request_path_clear)

struct pinfold_request_line {
	const char *method;
	const char *host;
	const struct pinfold_request_path *path;
};

/* Whether one of @rules, such as "GET /api/$REPO", matches. $REPO is each of @repositories. */
bool pinfold_request_is_allowed(const struct pinfold_request_line *request, const json_t *rules,
				const json_t *repositories);
bool pinfold_request_is_denied(const struct pinfold_request_line *request, const json_t *rules,
			       const json_t *repositories);

#endif
