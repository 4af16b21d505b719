/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The environment variables that make tools use the proxy. */
#ifndef PINFOLD_LAUNCH_PROXY_VARIABLES_H
#define PINFOLD_LAUNCH_PROXY_VARIABLES_H

#include <stdint.h>

#include "util/strv.h"

void pinfold_proxy_variables_add(struct pinfold_strv *env, uint16_t proxy_port);

#endif
