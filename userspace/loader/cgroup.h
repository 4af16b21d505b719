/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cgroup v2 directory. Its path may be reused, so it is only ever opened with its id. */
#ifndef PINFOLD_LOADER_CGROUP_H
#define PINFOLD_LOADER_CGROUP_H

#include <stdbool.h>

#include "control/request.h"

struct pinfold_cgroup {
	char *path;
	uint64_t id;
};

/* Fills in @cgroup from the canonical @path of one that exists. */
int pinfold_cgroup_find(struct pinfold_cgroup *cgroup, const char *path, struct pinfold_error *err);

/* Without systemd: makes a cgroup that only root can change, and moves @pid into it. */
int pinfold_cgroup_make(struct pinfold_cgroup *cgroup, const char *name, pid_t pid,
			struct pinfold_error *err);
/* Removes @cgroup, or all if it is NULL, provided that it was made that way and is empty. */
void pinfold_cgroup_unmake(const struct pinfold_cgroup *cgroup);

/* Returns a descriptor. Fails with ENOENT once the cgroup has been removed. */
int pinfold_cgroup_open(const struct pinfold_cgroup *cgroup);

/* Whether the cgroup at @path is this one, or lies beneath it. */
bool pinfold_cgroup_holds(const struct pinfold_cgroup *cgroup, const char *path);

/* Returns 1 or 0 for "populated" or "frozen", 0 if the cgroup is gone, or -1. */
int pinfold_cgroup_is(const struct pinfold_cgroup *cgroup, const char *state);

char *pinfold_cgroup_get(const struct pinfold_cgroup *cgroup, const char *file);
int pinfold_cgroup_set(const struct pinfold_cgroup *cgroup, const char *file, const char *value,
		       struct pinfold_error *err);

/* Writes the limits that differ from @old. */
int pinfold_cgroup_limit(const struct pinfold_cgroup *cgroup,
			 const struct pinfold_cgroup_limits *old,
			 const struct pinfold_cgroup_limits *limits, struct pinfold_error *err);

#endif
