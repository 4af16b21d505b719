/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A burst's new files are noted after they are made, so a supervisor that is killed may leave some
 * out. The journal names the burst's folders, and each file's time of birth tells the rest.
 */
#ifndef PINFOLD_VERSIONS_UNNOTED_H
#define PINFOLD_VERSIONS_UNNOTED_H

/* Adds them to the journal of the ended run in the store's @folder. If it can't, it adds nothing. */
void pinfold_unnoted_recover(const char *folder);

#endif
