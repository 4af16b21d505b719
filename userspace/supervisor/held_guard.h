/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks a guarded file that a label has written in place, while that is held. */
#ifndef PINFOLD_SUPERVISOR_HELD_GUARD_H
#define PINFOLD_SUPERVISOR_HELD_GUARD_H

#include "held/holds.h"
#include "supervisor/inquiry.h"

struct pinfold_held_guard pinfold_held_guard_of(struct pinfold_checker *checker);

#endif
