/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The client's end of a connection to the loader, for this folder's files. */
#ifndef PINFOLD_CONTROL_TRANSPORT_H
#define PINFOLD_CONTROL_TRANSPORT_H

#include <stdbool.h>

#include "control/request.h"

/*
 * Sends @request as one of @kind, and returns the reply's result. Takes over the
 * request's header. The reply's data is added to @data, unless that is NULL.
 * An @optional request isn't sent again to a new loader, and is soon given up.
 */
json_t *pinfold_transport_call(enum pinfold_request_kind kind, bool optional,
			       struct pinfold_message request, struct pinfold_buffer *data,
			       struct pinfold_error *err);

#endif
