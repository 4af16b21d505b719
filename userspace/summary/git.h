/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The summary's part on git: stale protected files, and remotes whose address changed. */
#ifndef PINFOLD_SUMMARY_GIT_H
#define PINFOLD_SUMMARY_GIT_H

#include "git/findings.h"
#include "rules/facts.h"

void pinfold_summary_print_git(const struct pinfold_git_findings *findings,
			       const struct pinfold_facts *facts);

#endif
