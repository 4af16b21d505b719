/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps the private copy of a login in sync with its original. A refresh token often
 * works only once, so whichever side spends it, the other needs the new one.
 */
#ifndef PINFOLD_SUPERVISOR_LOGINS_H
#define PINFOLD_SUPERVISOR_LOGINS_H

#include <jansson.h>

#include "util/error.h"
#include "util/strv.h"

struct event_base;
struct pinfold_logins;

struct pinfold_logins *pinfold_logins_new(void);
void pinfold_logins_free(struct pinfold_logins *logins);

/*
 * Makes or updates @copy, whose folder must exist. @key_paths are its entries in state.tokens.
 * @held is an array with the "login" of each credential in the file, which the copy has placeholders for.
 */
int pinfold_logins_add(struct pinfold_logins *logins, const char *copy, const char *original,
		       const struct pinfold_strv *key_paths, json_t *held,
		       struct pinfold_error *err);

/* Returns a timer that keeps the files in sync, for event_free(). */
struct event *pinfold_logins_start(struct pinfold_logins *logins, struct event_base *loop);

/* Syncs once more, and prints any failure. Call it once the label has ended. */
void pinfold_logins_finish(struct pinfold_logins *logins);

#endif
