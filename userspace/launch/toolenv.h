/* SPDX-License-Identifier: GPL-2.0-only */
/* The variables that lead tools to the proxy. */
#ifndef PINFOLD_LAUNCH_TOOLENV_H
#define PINFOLD_LAUNCH_TOOLENV_H

#include <stdint.h>

#include "util/strv.h"

void pinfold_toolenv_add(struct pinfold_strv *env, uint16_t proxy_port);

#endif
