/* SPDX-License-Identifier: GPL-2.0-only */
/* Furnishes the private folders with what the policy's "state" section asks for. */
#ifndef PINFOLD_RUN_FURNISH_H
#define PINFOLD_RUN_FURNISH_H

#include "site/setup.h"

/* Of a copy that has tokens it makes only the folder: the rest is for logins.h. */
int pinfold_furnish_private(const struct pinfold_setup *setup, struct pinfold_error *err);

/* Returns the new path of the file to copy, or NULL if the user has denied it or there is none. */
char *pinfold_furnish_original(const struct pinfold_setup *setup, const char *written);

#endif
