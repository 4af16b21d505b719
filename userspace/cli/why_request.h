/* SPDX-License-Identifier: GPL-2.0-or-later */
/* pinfold why request: judges an HTTP request as the proxy would, as far as its head decides. */
#ifndef PINFOLD_CLI_WHY_REQUEST_H
#define PINFOLD_CLI_WHY_REQUEST_H

#include "credentials/limits.h"
#include "survey/setup.h"

/* Starts out zeroed. */
struct pinfold_request_answer {
	char *server; /* "HOST:PORT" */
	char *rule; /* NULL if the server has no credential, so that the proxy sees no request */
	struct pinfold_refusal refusal;
	enum pinfold_call_kind kind;
};

/* It takes each credential to have a value, and looks for none. */
int pinfold_why_request(const struct pinfold_setup *setup, const char *method, const char *url,
			struct pinfold_request_answer *answer, struct pinfold_error *err);
void pinfold_request_answer_clear(struct pinfold_request_answer *answer);

#endif
