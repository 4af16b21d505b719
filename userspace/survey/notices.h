/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Warnings before a launch, for rules that don't do what the user would expect. */
#ifndef PINFOLD_SURVEY_NOTICES_H
#define PINFOLD_SURVEY_NOTICES_H

#include "survey/setup.h"

/*
 * Prints a line for the start-up files that are closed, and one for the denied files that
 * git's history holds. Unless @thorough, only the newest commits are searched.
 */
void pinfold_notices_print(const struct pinfold_setup *setup, bool thorough);

#endif
