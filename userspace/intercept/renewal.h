/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An agent's renewal of its login (RFC 6749, section 6). The file outside is the login's one owner:
 * under its locks, the proxy sends the refresh token that it has now, and saves the new tokens there.
 */
#ifndef PINFOLD_INTERCEPT_RENEWAL_H
#define PINFOLD_INTERCEPT_RENEWAL_H

#include "credentials/limits.h"
#include "http/parse.h"
#include "intercept/scrubber.h"
#include "util/error.h"

#define PINFOLD_RULE_UNSAVED "credential:unsaved"

/* Starts out zeroed. */
struct pinfold_renewal {
	json_t *credential; /* borrowed */
	json_t *parameters;
	bool is_form;
	bool locked;
	int lock; /* -1 if the file can't be locked */
};

/* Refuses anything but a renewal of one of the @logins, such as trading it for an API key. */
void pinfold_renewal_read(struct pinfold_renewal *renewal, const json_t *logins, const char *type,
			  struct pinfold_span body, struct pinfold_refusal *refusal);

/* False while another run or the agent outside is renewing. */
bool pinfold_renewal_lock(struct pinfold_renewal *renewal);

/* Call it with the lock. Refuses a renewal whose tokens would be lost. */
void pinfold_renewal_check_file(const struct pinfold_renewal *renewal,
				struct pinfold_refusal *refusal);

/* Replaces @body with the one to send. */
void pinfold_renewal_write(struct pinfold_renewal *renewal, struct evbuffer *body);

/*
 * Saves the tokens in the server's @reply, and leaves placeholders there. If they can't be saved,
 * it fails, but the run goes on using them.
 */
int pinfold_renewal_finish(struct pinfold_renewal *renewal, struct evbuffer *reply,
			   struct pinfold_error *err);

/* Also unlocks. */
void pinfold_renewal_clear(struct pinfold_renewal *renewal);

#endif
