/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What `pinfold init` learns from tools whose settings hold secrets. A label gets a stand-in for
 * each such file, without them.
 */
#ifndef PINFOLD_SURVEY_STAND_INS_H
#define PINFOLD_SURVEY_STAND_INS_H

#include "rules/facts.h"
#include "survey/found_registries.h"

void pinfold_stand_ins_ask_yarn(struct pinfold_registries *found,
				const struct pinfold_facts *facts);
void pinfold_stand_ins_ask_java(struct pinfold_registries *found,
				const struct pinfold_facts *facts);

/* Returns whether git signs commits with GnuPG, and the key and its agent were found. */
bool pinfold_stand_ins_ask_gnupg(struct pinfold_registries *found,
				 const struct pinfold_facts *facts);

#endif
