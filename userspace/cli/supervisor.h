/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sends a request to a run's supervisor. supervisor/requests.h lists the requests. */
#ifndef PINFOLD_CLI_SUPERVISOR_H
#define PINFOLD_CLI_SUPERVISOR_H

#include <jansson.h>

#include "util/buffer.h"
#include "util/error.h"

/*
 * @status is the loader's description of the run's label. Takes over @header; @data may be NULL.
 * Returns the result, or NULL.
 */
json_t *pinfold_supervisor_call(const json_t *status, json_t *header,
				const struct pinfold_buffer *data, struct pinfold_error *err);

#endif
