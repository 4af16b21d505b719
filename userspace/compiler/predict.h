/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Predicts the kernel's judgement of a name, with the kernel's own matcher and precedence. */
#ifndef PINFOLD_COMPILER_PREDICT_H
#define PINFOLD_COMPILER_PREDICT_H

#include "../../kmod/dfa.h"

/* The rights that the table gives to @name. A folder's name ends in a slash. */
unsigned int pinfold_predict_rights(const struct pinfold_dfa *dfa, const char *name);

/* Why a label that has not created anything yet would be refused the rights @want to @name. */
enum pinfold_cause pinfold_predict_cause(const struct pinfold_dfa *dfa, const char *name,
					 unsigned int want);

#endif
