/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records as events of the Open Cybersecurity Schema Framework. */
#ifndef PINFOLD_REPORT_OCSF_H
#define PINFOLD_REPORT_OCSF_H

#include "audit/entry.h"

/* @hostname is that of the machine on which the label ran. */
json_t *pinfold_ocsf_event(const struct pinfold_entry *entry, const char *hostname);

#endif
