/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes the folders, copies and links that the policy's "state" section asks for. */
#ifndef PINFOLD_LAUNCH_STATE_FILES_H
#define PINFOLD_LAUNCH_STATE_FILES_H

#include "supervisor/logins.h"
#include "survey/setup.h"

/* A copy that has an entry in state.tokens is a login, and is added to @logins. */
int pinfold_state_files_make(const struct pinfold_setup *setup, struct pinfold_logins *logins,
			     struct pinfold_error *err);

#endif
