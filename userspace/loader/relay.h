/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Serves each owner's recorder. recorder/link.h describes the requests. */
#ifndef PINFOLD_LOADER_RELAY_H
#define PINFOLD_LOADER_RELAY_H

#include "loader/owner.h"

/* Starts a recorder unless there is one, and starts it again for as long as there are labels. */
void pinfold_relay_start(struct pinfold_owner *owner);

#endif
