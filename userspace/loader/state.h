/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the next loader needs to carry on with a label, in a folder of its own beneath /run:
 * "label", which is JSON, and "about", "settings" and "rulebook.GENERATION", which are
 * a client's bytes. Each is written before the kernel is told what it describes.
 */
#ifndef PINFOLD_LOADER_STATE_H
#define PINFOLD_LOADER_STATE_H

#include "loader/label.h"
#include "util/places.h"

#define PINFOLD_STATE_DIR PINFOLD_RUN_DIR "/labels"

int pinfold_state_save(struct pinfold_label *label, struct pinfold_error *err);
/* Makes the label that an earlier loader saved as @key. Returns NULL if there is none. */
struct pinfold_label *pinfold_state_load(const char *key);

/* The other files. Reading appends to @out the text, if any, and a NUL. */
int pinfold_state_write(struct pinfold_label *label, const char *name, const char *text,
			struct pinfold_error *err);
void pinfold_state_read(const char *key, const char *name, struct pinfold_buffer *out);

/* Removes the rulebooks before @generation, and measures what is left. */
void pinfold_state_trim(struct pinfold_label *label, uint32_t generation);
void pinfold_state_remove(const char *key);

/* Returns the saved fields and the kernel's. */
json_t *pinfold_state_describe(const struct pinfold_label *label);

#endif
