/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * No protected name holds in a label's private folders, since package managers unpack whole
 * repositories there. A link into them would pass off such a folder as part of the project, and
 * git, run there by a shell's prompt, would obey its hooks and settings. So such links don't
 * outlast the run that made them.
 */
#ifndef PINFOLD_SUMMARY_PRIVATE_LINKS_H
#define PINFOLD_SUMMARY_PRIVATE_LINKS_H

#include "rules/facts.h"
#include "util/error.h"

/* Whether @destination, a resolved path, lies in the label's private folders. */
bool pinfold_private_link_leads_in(const struct pinfold_facts *facts, const char *destination);

/* Removes the symbolic link at @path. It removes nothing else, and follows no link to get there. */
int pinfold_private_link_remove(const char *path, struct pinfold_error *err);

#endif
