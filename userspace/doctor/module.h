/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the module is loaded, and what stands in its way if it isn't. */
#ifndef PINFOLD_DOCTOR_MODULE_H
#define PINFOLD_DOCTOR_MODULE_H

#include "doctor/findings.h"

void pinfold_module_examine(struct pinfold_findings *findings);

#endif
