/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The two forms of a report on the log at @path. */
#ifndef PINFOLD_REPORT_REPORT_H
#define PINFOLD_REPORT_REPORT_H

#include <stdio.h>

#include "util/error.h"

int pinfold_report_text(const char *path, FILE *out, struct pinfold_error *err);
int pinfold_report_html(const char *path, FILE *out, struct pinfold_error *err);

#endif
