/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Overwrites secrets in a stream from a server, which may echo what it was sent. */
#ifndef PINFOLD_INTERCEPT_SCRUBBER_H
#define PINFOLD_INTERCEPT_SCRUBBER_H

#include <event2/buffer.h>

#include "util/buffer.h"
#include "util/strv.h"

/* Starts out zeroed. */
struct pinfold_scrubber {
	struct pinfold_strv secrets, replacements;
	struct pinfold_buffer window; /* the last bytes that were passed on, then those held back */
	size_t passed;
};

/*
 * @replacement has the length of @secret, so that no framing changes; NULL stands for stars.
 * A secret of under 8 bytes is ignored, since ordinary data would hold it by chance.
 */
void pinfold_scrubber_add(struct pinfold_scrubber *scrubber, const char *secret,
			  const char *replacement);

/*
 * Scrubs @data in place. Unless it is the @last, bytes at its end that may begin a secret are
 * held back for the next call. Fewer than four never are, so that no stream stalls by chance.
 */
void pinfold_scrubber_pass(struct pinfold_scrubber *scrubber, struct evbuffer *data, bool last);

void pinfold_scrubber_clear(struct pinfold_scrubber *scrubber);

#endif
