/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A guarded file that arrives by a hard link keeps its source name. No rule guards that name,
 * and the seal covers it only while the label lasts. So once the link is made, the supervisor
 * replaces the guarded name with a twin: a separate file with the same content.
 */
#ifndef PINFOLD_SUPERVISOR_LINKS_H
#define PINFOLD_SUPERVISOR_LINKS_H

#include "guard/folder_entry.h"

struct event_base;
struct pinfold_links;

struct pinfold_links *pinfold_links_new(struct event_base *loop);
/* Call it after the label has ended. A file that can't be replaced then is removed. */
void pinfold_links_free(struct pinfold_links *links);

/* Expects @linked to appear at @target. On success, takes over @target and @twin. */
int pinfold_links_expect(struct pinfold_links *links, struct pinfold_folder_entry *target,
			 int linked, int *twin, struct pinfold_error *why);

/* Replaces the files whose links have been made. A timer does so too. */
void pinfold_links_replace(struct pinfold_links *links);

#endif
