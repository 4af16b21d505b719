/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What happens to a label once the kernel has it: actions on it, and its end. */
#ifndef PINFOLD_LOADER_LIFECYCLE_H
#define PINFOLD_LOADER_LIFECYCLE_H

#include "loader/label.h"

/* Has the main thread woken as the label's command exits. */
void pinfold_label_start(struct pinfold_label *label);

/*
 * Carries out an UNLOAD, FREEZE, THAW, KILL or CUT, and records it. @who is empty, or JSON
 * members that each follow a comma. The recorder adds the members of the object @more.
 */
int pinfold_label_act(struct pinfold_label *label, enum pinfold_request_kind kind, const char *who,
		      const char *more, struct pinfold_error *err);

/*
 * A label's cgroup is frozen for either of two reasons, and runs only when
 * neither holds. A command or a detection *freezes* it, until a thaw. Its
 * supervisor *stops* it, for as long as the shell's job is stopped.
 */
int pinfold_label_stop(struct pinfold_label *label, struct pinfold_error *err);
int pinfold_label_resume(struct pinfold_label *label, struct pinfold_error *err);

/* Takes the next step toward the label's end, if one is due. Returns false if it is gone. */
bool pinfold_label_settle(struct pinfold_label *label);

/* Removes the label from the kernel, with what the loader made for it, and frees it. */
void pinfold_label_destroy(struct pinfold_label *label);

#endif
