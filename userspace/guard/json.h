/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The guard of format json. The values at a rule's locked keys, which a policy lists
 * under `frozen:`, must stay as they are. Everything else may change.
 */
#ifndef PINFOLD_GUARD_JSON_H
#define PINFOLD_GUARD_JSON_H

#include "guard/attempt.h"

extern const struct pinfold_guard_traits pinfold_guard_json_traits;

/* These return 0, or -1 with a reason that names the key. */
int pinfold_guard_check_json_rule(const struct pinfold_rule *rule,
				  const struct pinfold_guard_change *change,
				  struct pinfold_error *why);
/* Applies each JSON guard of the rulebook that matches the path. */
int pinfold_guard_check_json(const struct pinfold_guard_change *change, struct pinfold_error *why);

#endif
