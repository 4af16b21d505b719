/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `pinfold doctor` finds, printed a line at a time. */
#ifndef PINFOLD_DOCTOR_FINDINGS_H
#define PINFOLD_DOCTOR_FINDINGS_H

#include "util/macros.h"

struct pinfold_findings {
	unsigned int failures;
};

void pinfold_findings_pass(const char *format, ...) __printf(1, 2);
/* Advice, which changes no exit status. */
void pinfold_findings_warn(const char *fix, const char *format, ...) __printf(2, 3);
/* @fix is NULL if the text already says what to do, as that of a struct pinfold_error does. */
void pinfold_findings_fail(struct pinfold_findings *findings, const char *fix, const char *format,
			   ...) __printf(3, 4);

#endif
