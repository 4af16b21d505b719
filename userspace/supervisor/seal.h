/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes sure that what was checked is what lands. The label can still write to the file
 * that it offers, so the supervisor puts a copy of the checked bytes at the source's name.
 * The kernel seals that copy against every label, and lets the rename or link go ahead
 * with that inode and no other.
 */
#ifndef PINFOLD_SUPERVISOR_SEAL_H
#define PINFOLD_SUPERVISOR_SEAL_H

#include "guard/attempt.h"
#include "guard/made.h"
#include "kernel/kernel.h"
#include "kernel/record.h"
#include "supervisor/links.h"
#include "supervisor/open_copies.h"

/* Borrows all but @open_copies. */
struct pinfold_sealer {
	struct pinfold_kernel *kernel;
	uint64_t label_id;
	struct pinfold_made *made;
	struct pinfold_links *links;
	struct pinfold_open_copies open_copies;
};

/* Replaces the file at @source with the new content of @attempt, for the question @record. */
int pinfold_sealer_replace(struct pinfold_sealer *sealer, const struct pinfold_record *record,
			   struct pinfold_guard_attempt *attempt,
			   const struct pinfold_folder_entry *source, bool sync,
			   struct pinfold_error *why);

#endif
