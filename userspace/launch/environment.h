/* SPDX-License-Identifier: GPL-2.0-only */
/* The command's environment: what the policy keeps and sets, and nothing else. */
#ifndef PINFOLD_LAUNCH_ENVIRONMENT_H
#define PINFOLD_LAUNCH_ENVIRONMENT_H

#include "launch/run.h"

/* Fills in @run's env and secrets. */
int pinfold_environment_build(struct pinfold_run *run, struct pinfold_error *err);

/* Sets a variable in @env, in place of any earlier value. */
void pinfold_environment_set(struct pinfold_strv *env, const char *name, const char *value);

#endif
