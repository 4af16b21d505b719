/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes in the private folders what the policy's "state" section asks for. */
#ifndef PINFOLD_LAUNCH_STATE_FILES_H
#define PINFOLD_LAUNCH_STATE_FILES_H

#include "survey/setup.h"

/* Of a copy that has tokens it makes only the folder: the rest is for logins.h. */
int pinfold_state_files_make(const struct pinfold_setup *setup, struct pinfold_error *err);

/* Returns the new path of the file to copy, or NULL if the user has denied it or there is none. */
char *pinfold_state_files_original(const struct pinfold_setup *setup, const char *written);

#endif
