/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The closing summary, which `pinfold run` prints on stderr. After a clean run it is empty. */
#ifndef PINFOLD_SUMMARY_SUMMARY_H
#define PINFOLD_SUMMARY_SUMMARY_H

#include "git/findings.h"
#include "held/findings.h"
#include "summary/extract.h"
#include "summary/input.h"

/*
 * Call it once the label has ended and its log is complete. It also removes the label's links
 * into its private folders; see private_links.h. Returns whether it told of a denial, an alert,
 * lost work or a protected file.
 */
bool pinfold_summary_print(const struct pinfold_summary_input *input,
			   struct pinfold_extract *extract, const struct pinfold_git_findings *git,
			   const struct pinfold_held_findings *held);

#endif
