/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A link leaves a guarded file with a second name, which no rule guards and which
 * the seal covers only while the label lasts. So the file is replaced with a twin.
 */
#ifndef PINFOLD_SUPERVISOR_LINKS_H
#define PINFOLD_SUPERVISOR_LINKS_H

#include "guard/folder_entry.h"

struct event_base;
struct pinfold_links;

struct pinfold_links *pinfold_links_new(struct event_base *loop);
/* Comes after the label has ended. A file that can't be replaced then is removed. */
void pinfold_links_free(struct pinfold_links *links);

/* Expects @linked to appear at @target. On success, takes over @target and @twin. */
int pinfold_links_expect(struct pinfold_links *links, struct pinfold_folder_entry *target,
			 int linked, int *twin, struct pinfold_error *why);

/* Replaces those that have appeared. A timer does so too. */
void pinfold_links_part(struct pinfold_links *links);

#endif
