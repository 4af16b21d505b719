/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pinfold's fixed paths and names. No label may touch anything beneath the first two. */
#ifndef PINFOLD_UTIL_PLACES_H
#define PINFOLD_UTIL_PLACES_H

#define PINFOLD_RUN_DIR "/run/pinfold"
#define PINFOLD_LOG_DIR "/var/log/pinfold"

#define PINFOLD_PRESET_DIR PINFOLD_DATADIR "/policy"
#define PINFOLD_ADMIN_DIR  "/etc/pinfold"

#define PINFOLD_SOCKET_PATH PINFOLD_RUN_DIR "/control"
#define PINFOLD_CGROUP_ROOT "/sys/fs/cgroup"

/* The prefix of the abstract sockets on which supervisors listen. No label may connect to them. */
#define PINFOLD_SUPERVISOR_SOCKETS "@pinfold"

/* Begins the name of a guard's checked copy of a file. No label may change such a file. */
#define PINFOLD_COPY_PREFIX ".pinfold-copy-"

#endif
