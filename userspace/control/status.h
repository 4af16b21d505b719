/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists labels and finds them by name, for client.c. */
#ifndef PINFOLD_CONTROL_STATUS_H
#define PINFOLD_CONTROL_STATUS_H

#include <jansson.h>
#include <stdbool.h>

#include "util/error.h"

/*
 * Returns the loader's own objects for the labels called @label_name, or for all, oldest
 * first. Each has its description as "about". See transport.h for @optional.
 */
json_t *pinfold_status_list(const char *label_name, bool optional, struct pinfold_error *err);

/* Returns one of them. client.h says what @label_name may be. */
json_t *pinfold_status_find(const char *label_name, bool optional, struct pinfold_error *err);

/* Makes from one of them the object that `pinfold status --json` prints. */
json_t *pinfold_status_present(json_t *label);

#endif
