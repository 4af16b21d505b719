/* SPDX-License-Identifier: GPL-2.0-only */
/* The labels that exist. It binds them to their cgroups, and finds them by id. */
#ifndef PINFOLD_REGISTRY_H
#define PINFOLD_REGISTRY_H

#include "label.h"

/* Gives @label its id. From then on, the hooks apply it to the tasks in its cgroup. */
int pinfold_registry_bind(struct pinfold_label *label, struct netlink_ext_ack *extack);
/* Lifts @label from its cgroup. It can still be found by id. */
void pinfold_registry_unbind(struct pinfold_label *label);
/* Forgets a label that has ended. It is freed with its last reference. */
int pinfold_registry_destroy(struct pinfold_label *label);

/* Returns a reference to the label with the lowest id that is at least @id, or NULL. */
struct pinfold_label *pinfold_registry_get_from(u64 id);

void pinfold_registry_exit(void);

#endif
