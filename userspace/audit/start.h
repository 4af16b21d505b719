/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the "start" record, with which each log begins. */
#ifndef PINFOLD_AUDIT_START_H
#define PINFOLD_AUDIT_START_H

#include <jansson.h>

#include "rules/facts.h"

/* Adds the home, the workspace and the private folders that @start names to @facts. */
void pinfold_start_facts(const json_t *start, struct pinfold_facts *facts);

#endif
