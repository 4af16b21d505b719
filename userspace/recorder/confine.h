/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a recorder gives up before it reads a client's or an agent's bytes. All recorders run
 * as one user, who owns every log, so file modes alone wouldn't hold one that was compromised.
 * Both calls need no_new_privs. They go without Landlock or seccomp if the kernel lacks it.
 */
#ifndef PINFOLD_RECORDER_CONFINE_H
#define PINFOLD_RECORDER_CONFINE_H

#include "util/error.h"

/*
 * From here on the process can't fork, and can receive descriptors only on the socket
 * *@loader, which gets a new number.
 */
int pinfold_confine_process(int *loader, struct pinfold_error *err);

/* From here on it can read the files in /usr, and use only the regular files beneath @folder. */
int pinfold_confine_to_folder(int folder, struct pinfold_error *err);

#endif
