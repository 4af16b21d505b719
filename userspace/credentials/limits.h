/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Judges the head of a request by one credential's rules. Besides the keys of its policy, the
 * credential has those that credentials/repositories.h adds.
 */
#ifndef PINFOLD_CREDENTIALS_LIMITS_H
#define PINFOLD_CREDENTIALS_LIMITS_H

#include "credentials/request_path.h"
#include "util/macros.h"

enum pinfold_call_kind {
	PINFOLD_CALL_ORDINARY,
	/* The verdict on each of these also depends on its body. */
	PINFOLD_CALL_PUSH,
	PINFOLD_CALL_GRAPHQL,
	PINFOLD_CALL_RENEWAL,
};

/* Starts out zeroed, which stands for none. */
struct pinfold_refusal {
	int status;
	const char *rule; /* borrowed */
	char *reason;
};

#define PINFOLD_FORM_TYPE "x-www-form-urlencoded"
#define PINFOLD_RULE_MALFORMED "credential:malformed"

/* Keeps an earlier refusal. */
void pinfold_refuse(struct pinfold_refusal *refusal, int status, const char *rule,
		    const char *format, ...) __printf(4, 5);
void pinfold_refusal_clear(struct pinfold_refusal *refusal);

/* Whether this is a login to an MCP server, and @request isn't for that server, so gets no token. */
bool pinfold_limits_is_astray(const json_t *credential, const struct pinfold_request_line *request);

/* Whether @request goes to where the credential's login is renewed. */
bool pinfold_limits_is_renewal(const json_t *credential, const struct pinfold_request_line *request,
			       const char *type);

/* Judges the segmented @path of such a request, once its body has shown whose login it renews. */
void pinfold_limits_judge_renewal(const json_t *credential, const char *path,
				  struct pinfold_refusal *refusal);

/* @type is the Content-Type, or "". */
enum pinfold_call_kind pinfold_limits_judge(const json_t *credential,
					    const struct pinfold_request_line *request,
					    const char *type, struct pinfold_refusal *refusal);

#endif
