/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The floor is the administrator's policies in /etc/pinfold. Others can tighten it but not
 * loosen it.
 */
#ifndef PINFOLD_READER_FLOOR_H
#define PINFOLD_READER_FLOOR_H

#include "reader/source.h"

/* Refuses @value for a level if the floor asks for more. @origin begins the message. */
int pinfold_floor_check_level(const struct pinfold_sources *sources, enum pinfold_level level,
			      int value, const char *origin, struct pinfold_error *err);

/* Refuses a source that would loosen any setting of the floor. Lifts are judged in merging. */
int pinfold_floor_check(const struct pinfold_sources *sources, const struct pinfold_source *source,
			struct pinfold_error *err);

#endif
