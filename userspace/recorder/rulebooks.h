/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rulebooks that name the rule behind a record. The loader keeps their text. */
#ifndef PINFOLD_RECORDER_RULEBOOKS_H
#define PINFOLD_RECORDER_RULEBOOKS_H

#include <stdint.h>

#include "rules/rulebook.h"

/* Returns NULL if there is none. The result lasts until the next call. */
const struct pinfold_rulebook *pinfold_rulebooks_get(uint64_t label_id, uint32_t generation);

/* For a label that is gone: a reloaded module gives out its id again. */
void pinfold_rulebooks_forget(uint64_t label_id);

#endif
