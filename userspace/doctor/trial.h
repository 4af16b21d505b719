/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tries each probe without a label and then in a real one, and looks for its denial in the log. */
#ifndef PINFOLD_DOCTOR_TRIAL_H
#define PINFOLD_DOCTOR_TRIAL_H

#include "doctor/findings.h"

/* Changes the current folder. */
void pinfold_trial_run(struct pinfold_findings *findings);

#endif
