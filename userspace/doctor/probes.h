/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The doctor's probes: one harmless attempt of each kind that a label is denied. */
#ifndef PINFOLD_DOCTOR_PROBES_H
#define PINFOLD_DOCTOR_PROBES_H

#include <uapi/pinfold.h>

#include "doctor/targets.h"

struct pinfold_probe {
	const char *act;
	/* Runs in a process that then exits, and can be repeated. Below 0, errno is set. */
	int (*attempt)(const struct pinfold_targets *targets);
	enum pinfold_op op; /* of the denial's record; 0 if the act must be allowed */
	const char *mark; /* that record's protocol, or the end of its target */
};

extern const struct pinfold_probe pinfold_probes[];
extern const size_t pinfold_probe_count;

#endif
