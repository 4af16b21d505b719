/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps secrets out of recorded arguments and URLs. */
#ifndef PINFOLD_AUDIT_MASK_H
#define PINFOLD_AUDIT_MASK_H

#include "util/buffer.h"
#include "util/strv.h"

/*
 * Appends @words, which are @size bytes of strings that each end in a NUL, with
 * "***" for each of @secrets and for whatever has the shape of a credential.
 * If @cut, the last word lost its end, and may stop in the middle of a secret.
 */
void pinfold_mask_words(struct pinfold_buffer *out, const char *words, size_t size,
			const struct pinfold_strv *secrets, bool cut);

#endif
