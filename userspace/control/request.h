/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The daemon's protocol. A connection carries one request and one reply, each
 * ended by the sender's shutdown. A request is
 *
 *	a JSON object, and a NUL
 *	for each object, its path, which needn't be UTF-8, and a NUL
 *	with a policy: the rulebook, a NUL, and the table
 *
 * The objects' O_PATH descriptors travel with those bytes, in order. A reply is
 * a JSON object: {result}, or {error, code}.
 */
#ifndef PINFOLD_CONTROL_REQUEST_H
#define PINFOLD_CONTROL_REQUEST_H

#include <jansson.h>
#include <stdbool.h>

#include "kernel/kernel.h"

#define PINFOLD_CONTROL_VERSION 1

#define PINFOLD_LABEL_NAME_MAX 48
#define PINFOLD_REQUEST_JSON_MAX (4 << 20)
#define PINFOLD_REQUEST_MAX (2 * PINFOLD_REQUEST_JSON_MAX + PINFOLD_TABLE_MAX)
#define PINFOLD_SECRETS_MAX 256
#define PINFOLD_MESSAGE_FDS_MAX 253 /* the kernel's SCM_MAX_FD */

/* A refusal that either side can be the first to find. */
#define PINFOLD_INSIDE_LABEL "nothing inside a label can start, change or list labels"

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
	PINFOLD_REQUEST_STOP, /* by the supervisor, with its job: no freeze, and not recorded */
	PINFOLD_REQUEST_RESUME,
	PINFOLD_REQUEST_SYNC, /* returns once the label's events so far are in its log */
	PINFOLD_REQUEST_STATUS,
	PINFOLD_REQUEST_FIND,
};

/* Zero is no limit. */
struct pinfold_cgroup_limits {
	uint64_t memory;
	uint64_t pids;
};

/* A checked request. It borrows the bytes and descriptors that it was parsed from. */
struct pinfold_request {
	enum pinfold_request_kind kind;
	const char *label;
	const char *stem;
	const char *cgroup;
	uint64_t id;
	pid_t child;
	struct pinfold_contents contents;
	struct pinfold_cgroup_limits limits;
	const char *rulebook; /* as text, which the daemon stores and reads when it needs to */
	json_t *secrets;
	json_t *about;

	json_t *root;
	struct pinfold_object *objects;
};

const char *pinfold_request_name(enum pinfold_request_kind kind);

/* Clear @request afterwards, whatever the result. */
int pinfold_request_parse(struct pinfold_request *request, const char *data, size_t size,
			  const int *fds, size_t fd_count, struct pinfold_error *err);
void pinfold_request_clear(struct pinfold_request *request);

/* Letters, digits and "._@-", beginning with a letter or digit: it becomes a file's name. */
int pinfold_label_name_check(const char *name, struct pinfold_error *err);

#endif
