/* SPDX-License-Identifier: GPL-2.0-only */
/* The work queue that all labels share. */
#ifndef PINFOLD_WORK_H
#define PINFOLD_WORK_H

#include <linux/workqueue.h>

extern struct workqueue_struct *pinfold_workqueue;

int pinfold_work_init(void);
/* Runs the work that is left, including what still waits for an RCU grace period. */
void pinfold_work_exit(void);

#endif
