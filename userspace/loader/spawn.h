/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starts recorders, as a system user with no capabilities. */
#ifndef PINFOLD_LOADER_SPAWN_H
#define PINFOLD_LOADER_SPAWN_H

#include <sys/types.h>

#include "util/error.h"

/* Looks up the user, and closes the folder of all logs to it. Call it before any thread starts. */
int pinfold_spawn_init(struct pinfold_error *err);

/* Returns a socket to a new recorder, which reads as closed if that couldn't start; or -1. */
int pinfold_spawn_recorder(uid_t owner);

/* Returns the folder of @owner's logs, made if it is missing, and given to the recorders' user. */
int pinfold_spawn_folder(uid_t owner, struct pinfold_error *err);

#endif
