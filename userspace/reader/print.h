/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a merged policy back out as YAML. */
#ifndef PINFOLD_READER_PRINT_H
#define PINFOLD_READER_PRINT_H

#include <stdio.h>

#include "rules/policy.h"

/* Writes @policy in the form in which policies are read. */
int pinfold_policy_print(const struct pinfold_policy *policy, FILE *out, struct pinfold_error *err);

#endif
