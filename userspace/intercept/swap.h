/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts the real secrets into a request's header fields, and finds any that aren't the run's. */
#ifndef PINFOLD_INTERCEPT_SWAP_H
#define PINFOLD_INTERCEPT_SWAP_H

#include "credentials/limits.h"
#include "http/http.h"
#include "intercept/scrubber.h"

#define PINFOLD_RULE_FOREIGN "credential:foreign"

/* All of this is borrowed. */
struct pinfold_swap {
	json_t *candidates; /* the server's credentials */
	const json_t *passed; /* as in the vault */
	const struct pinfold_request_line *request;
	bool names_client; /* it renews an MCP server's login, so Basic holds the OAuth client's name */

	/* Results. */
	struct evbuffer *fields; /* those to send on, but for the ones that frame and route */
	json_t *used; /* an array of the credentials that they hold */
	bool *has_passed; /* they hold a real value that the label was given */
	struct pinfold_scrubber *scrubber; /* gets each encoding of a secret that they hold */
	struct pinfold_refusal *refusal;
};

void pinfold_swap_fields(const struct pinfold_swap *swap, struct pinfold_span fields);

#endif
