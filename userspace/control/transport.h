/* SPDX-License-Identifier: GPL-2.0-only */
/* The client's end of a connection to pinfoldd, for client.c. */
#ifndef PINFOLD_CONTROL_TRANSPORT_H
#define PINFOLD_CONTROL_TRANSPORT_H

#include "control/request.h"
#include "util/buffer.h"

/* Sends @request with the descriptors of @contents, and returns the reply's result. */
json_t *pinfold_transport_call(enum pinfold_request_kind kind, const struct pinfold_buffer *request,
			       const struct pinfold_contents *contents, struct pinfold_error *err);

#endif
