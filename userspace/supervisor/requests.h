/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Carries out the requests of `pinfold allow`, `reload`, `approve` and `review`. Their headers are:
 *
 *	{op: "allow", seconds, save, values}, where values maps each credential's variable to its secret
 *	{op: "reload", reset}
 *	{op: "list"}
 *	{op: "answer", id, choice}
 *	{op: "review", digest, accept}
 *
 * The data of "allow" is a kind and a target for each grant, as words that end in a NUL, since a
 * path need not be UTF-8. That of "review" is the path. The result of "list" is the prompts, and that of the others is true.
 */
#ifndef PINFOLD_SUPERVISOR_REQUESTS_H
#define PINFOLD_SUPERVISOR_REQUESTS_H

#include "held/holds.h"
#include "rpc/stream.h"
#include "supervisor/approvals.h"
#include "supervisor/lending.h"

/* What the requests act on. */
struct pinfold_requests {
	const struct pinfold_context *context;
	const struct pinfold_generation *generation;
	struct pinfold_grants *grants;
	struct pinfold_approvals *approvals;
	struct pinfold_holds *holds;
	struct pinfold_lending *lending;
};

/* A pinfold_request_socket_fn, whose @data is a struct pinfold_requests. */
json_t *pinfold_requests_serve(const struct pinfold_message *request, void *data,
			       struct pinfold_error *err);

#endif
