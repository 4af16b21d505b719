/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The event loop of pinfold-proxy: runs the proxy and its judge as the supervisor directs. */
#ifndef PINFOLD_PROXY_SERVICE_H
#define PINFOLD_PROXY_SERVICE_H

/* Serves the descriptors that protocol.h names until the run ends, and returns an exit status. */
int pinfold_proxy_serve(void);

#endif
