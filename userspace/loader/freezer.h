/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A label's cgroup is frozen for either of two reasons, and runs only when
 * neither holds. A command or a detection *freezes* it, until a thaw. Its
 * supervisor *stops* it, for as long as the shell's job is stopped.
 */
#ifndef PINFOLD_LOADER_FREEZER_H
#define PINFOLD_LOADER_FREEZER_H

#include "loader/label.h"

int pinfold_freezer_freeze(struct pinfold_label *label, bool frozen, struct pinfold_error *err);
int pinfold_freezer_stop(struct pinfold_label *label, bool stopped, struct pinfold_error *err);

/* For a label that the last daemon left stopped. Its job may have gone on since. */
void pinfold_freezer_restore(struct pinfold_label *label);

/* Whether it is frozen by a command or a detection. */
bool pinfold_freezer_is_frozen(const struct pinfold_label *label);

#endif
