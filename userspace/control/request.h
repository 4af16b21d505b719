/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The loader's protocol for clients. A connection carries one request and one reply.
 * A request's data is a series of strings, which needn't be UTF-8, each with a NUL:
 *
 *	for each object, its path; the request has one O_PATH descriptor for each
 *	optionally: the description, the recorder's settings and the rulebook
 *
 * Any table follows those. The loader stores the last three and never looks into them.
 */
#ifndef PINFOLD_CONTROL_REQUEST_H
#define PINFOLD_CONTROL_REQUEST_H

#include "kernel/kernel.h"
#include "rpc/stream.h"

#define PINFOLD_CONTROL_VERSION 1

#define PINFOLD_LABEL_NAME_MAX 48
#define PINFOLD_ABOUT_MAX (128 << 10)
#define PINFOLD_REQUEST_JSON_MAX (4 << 20) /* the settings, or the rulebook */
#define PINFOLD_REQUEST_MAX (2 * PINFOLD_REQUEST_JSON_MAX + PINFOLD_TABLE_MAX)
#define PINFOLD_REQUEST_LIMITS { 128 << 10, PINFOLD_REQUEST_MAX, PINFOLD_OBJECTS_MAX }

/* Refusals that either side can be the first to find. */
#define PINFOLD_INSIDE_LABEL "nothing inside a label can start, change or list labels"
#define PINFOLD_OTHER_VERSION \
	"pinfold and pinfoldd are different versions: sudo systemctl restart pinfoldd"

enum pinfold_request_kind {
	PINFOLD_REQUEST_START,
	PINFOLD_REQUEST_LOAD,
	PINFOLD_REQUEST_UPDATE,
	PINFOLD_REQUEST_FINISH,
	PINFOLD_REQUEST_UNLOAD,
	PINFOLD_REQUEST_FREEZE,
	PINFOLD_REQUEST_THAW,
	PINFOLD_REQUEST_KILL,
	PINFOLD_REQUEST_CUT,
	PINFOLD_REQUEST_STOP, /* by the supervisor, as its job stops; it isn't recorded */
	PINFOLD_REQUEST_RESUME,
	PINFOLD_REQUEST_SYNC, /* returns once the label's events so far are in its log */
	PINFOLD_REQUEST_STATUS, /* of the labels by one name, or all; the data has their descriptions */
};

/* Zero is no limit. */
struct pinfold_cgroup_limits {
	uint64_t memory;
	uint64_t pids;
};

/*
 * A checked request. It borrows from its message, and has NULL or 0 for what is absent.
 * One about an existing label has both its name and its id.
 */
struct pinfold_request {
	enum pinfold_request_kind kind;
	const char *label_name;
	const char *cgroup;
	uint64_t label_id;
	pid_t child;
	struct pinfold_contents contents;
	struct pinfold_cgroup_limits limits;
	const char *about; /* the description: fields of the "start" or "policy" record, masked */
	const char *settings; /* {secrets, detections} */
	const char *rulebook;
};

extern const char *const pinfold_request_names[];

/* Clear @request afterwards, whatever the result. */
int pinfold_request_parse(struct pinfold_request *request, const struct pinfold_message *message,
			  struct pinfold_error *err);
void pinfold_request_clear(struct pinfold_request *request);

/* Letters, digits and "._@-", beginning with a letter or digit: it becomes a file's name. */
int pinfold_label_name_check(const char *name, struct pinfold_error *err);

#endif
