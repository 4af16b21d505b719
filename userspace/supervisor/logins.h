/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the private copy of a login in step with its original. A refresh token
 * often works only once, so whichever side spends it, the other needs the new one.
 */
#ifndef PINFOLD_SUPERVISOR_LOGINS_H
#define PINFOLD_SUPERVISOR_LOGINS_H

#include "launch/run.h"

/* Makes each copy that has an entry in state.tokens. Its folder must be there. */
struct pinfold_logins *pinfold_logins_watch(struct pinfold_run *run, struct pinfold_error *err);

/* Takes a last look, so call it once the label has ended. */
void pinfold_logins_free(struct pinfold_logins *logins);

#endif
