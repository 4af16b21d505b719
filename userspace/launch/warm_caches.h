/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * npm, cargo and go have one cache each, and a label's is private. So the packages that the project's
 * lock files name are linked into it from the user's own, if the policy lets the label read those.
 */
#ifndef PINFOLD_LAUNCH_WARM_CACHES_H
#define PINFOLD_LAUNCH_WARM_CACHES_H

#include "survey/setup.h"

void pinfold_warm_caches_link(const struct pinfold_setup *setup);

#endif
