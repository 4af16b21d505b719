/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The recorder's requests to the loader, on its standard input. The loader speaks
 * first, once: its options, with a descriptor of this owner's lock file. After that
 * it only replies. A request is {request, id, number}, where "id" is a label of the
 * recorder's owner; for any other, the error is ESRCH.
 *
 *	request		number		data		result; data
 *	wait		milliseconds			{due: [id], labels: count}
 *	folder						a descriptor of the owner's logs
 *	file				its name	; its text, as in loader/state.h
 *	trim		oldest needed generation
 *	read		last seq stored, or -1		{seq, closing}; the next records
 *	alert		a rising number	note, fields
 *	fault		errno		text
 *	end
 *
 * Strings in the data each end in a NUL. An alert has a "response" too, which the
 * loader carries out and records with the fields. "end" says that the log is complete.
 */
#ifndef PINFOLD_RECORDER_LINK_H
#define PINFOLD_RECORDER_LINK_H

#include <stdint.h>

#include "rpc/stream.h"

/* Returns the loader's options, once no earlier recorder of this owner is left. */
json_t *pinfold_link_open(void);

struct pinfold_link_request {
	const char *name;
	uint64_t label_id;
	int64_t number;
	const char *response;
	const char *strings[2];
};

/*
 * Fills in @reply, unless it is NULL, with the result as its header. It fails only
 * if the loader refuses. Without a loader there is nothing to do, so the process exits.
 */
int pinfold_link_call(struct pinfold_link_request request, struct pinfold_message *reply,
		      struct pinfold_error *err);

/* Returns one of a label's files, parsed; or NULL, with EINVAL if it is missing or malformed. */
json_t *pinfold_link_file(uint64_t label_id, const char *name, struct pinfold_error *err);

/*
 * Makes the owner's folder of logs the current one, and confines the process to it. If it has
 * been replaced or mounted over since the first call, the process exits and the loader starts another.
 */
int pinfold_link_enter_folder(struct pinfold_error *err);

#endif
