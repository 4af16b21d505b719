/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files, servers and other things that the doctor's probes are aimed at. */
#ifndef PINFOLD_DOCTOR_TARGETS_H
#define PINFOLD_DOCTOR_TARGETS_H

#include <sys/socket.h>

#include "util/cleanup.h"
#include "util/error.h"

/* Relative to the current folder, after pinfold_targets_make(). */
#define PINFOLD_TARGETS_WORKSPACE "workspace"
#define PINFOLD_TARGETS_POLICY	  "doctor.yaml"

struct pinfold_target_server {
	int fd;
	struct sockaddr_storage address;
	socklen_t size;
};

/* Each is made for the trial, and belongs to the process that stays outside the label. */
struct pinfold_targets {
	char *folder;
	pid_t process;
	int segment;
	struct pinfold_target_server tcp, udp, local;
};

/* Also changes into their folder. Release @targets even if this fails. */
int pinfold_targets_make(struct pinfold_targets *targets, struct pinfold_error *err);
void pinfold_targets_release(struct pinfold_targets *targets);

#endif
