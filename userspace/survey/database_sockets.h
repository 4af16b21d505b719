/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the databases that serve a socket in /tmp, which a label could otherwise replace with its own. */
#ifndef PINFOLD_SURVEY_DATABASE_SOCKETS_H
#define PINFOLD_SURVEY_DATABASE_SOCKETS_H

#include "rules/facts.h"

/* Adds DATABASE_SOCKETS. */
void pinfold_database_sockets_survey(struct pinfold_facts *facts);

#endif
