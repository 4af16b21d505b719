/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The names that a process goes by. A label can choose them, so they only ever decide between
 * denying a change and holding it.
 */
#ifndef PINFOLD_HELD_WRITER_H
#define PINFOLD_HELD_WRITER_H

#include <sys/types.h>

#include "util/strv.h"

/* Starts out zeroed. */
struct pinfold_held_writer {
	struct pinfold_strv names; /* its program's, and that of a script or module that it runs */
	char *title; /* such as "git pull" */
};

void pinfold_held_writer_identify(struct pinfold_held_writer *writer, pid_t pid, const char *exe);
void pinfold_held_writer_clear(struct pinfold_held_writer *writer);

#define __writer __cleanup(pinfold_held_writer_clear)

#endif
