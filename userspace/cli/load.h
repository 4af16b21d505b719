/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_CLI_LOAD_H
#define PINFOLD_CLI_LOAD_H

#include <jansson.h>

#include "util/error.h"

/* Compiles the policy of a loaded label anew, and swaps it in. @status is its description. */
int pinfold_load_again(const char *name, json_t *status, struct pinfold_error *err);

#endif
