/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the user when the label is frozen, which would otherwise look like a hang. */
#ifndef PINFOLD_SUPERVISOR_FREEZE_NOTICE_H
#define PINFOLD_SUPERVISOR_FREEZE_NOTICE_H

#include "control/client.h"

struct event_base;
struct pinfold_freeze_notice;

/* While *@expected is set, a freeze gets no notice. It is cleared when the label is thawed. */
struct pinfold_freeze_notice *pinfold_freeze_notice_start(struct event_base *loop,
							  const struct pinfold_control_label *label,
							  bool *expected,
							  struct pinfold_error *err);
void pinfold_freeze_notice_free(struct pinfold_freeze_notice *notice);

PINFOLD_DEFINE_CLEANUP(struct pinfold_freeze_notice *, pinfold_freeze_notice_free)

#endif
