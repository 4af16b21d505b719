/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the next daemon needs to carry on with a label, in a folder of its own
 * beneath /run. Each file is written before the kernel is told what it describes.
 */
#ifndef PINFOLD_LOADER_STATE_H
#define PINFOLD_LOADER_STATE_H

#include "loader/label.h"
#include "rules/rulebook.h"

int pinfold_state_save(struct pinfold_label *label, struct pinfold_error *err);
void pinfold_state_remove(struct pinfold_label *label);

/* Takes up the labels that an earlier daemon left. Those that others made are left alone. */
int pinfold_state_restore(struct pinfold_daemon *daemon, struct pinfold_error *err);

int pinfold_state_save_rulebook(struct pinfold_label *label, uint32_t generation, const char *text,
				struct pinfold_error *err);

/* Returns NULL if there is none. The result lasts until the next call. */
const struct pinfold_rulebook *pinfold_state_rulebook(const struct pinfold_label *label,
						      uint32_t generation);

/* Removes the rulebooks that no record from @generation on can need. */
void pinfold_state_trim(struct pinfold_label *label, uint32_t generation);

#endif
