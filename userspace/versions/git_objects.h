/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A commit or a stash that was made outside a label may depend on the objects that the label
 * added to a git folder. To remove those would corrupt the repository.
 */
#ifndef PINFOLD_VERSIONS_GIT_OBJECTS_H
#define PINFOLD_VERSIONS_GIT_OBJECTS_H

#include "versions/account.h"
#include "versions/step.h"

/*
 * Takes the removal of objects out of @steps, unless all the rest of their git folder returns to
 * one state. If the label made a git folder that has since been used outside, all of it stays.
 */
void pinfold_git_objects_spare(struct pinfold_account *account, enum pinfold_step *steps);

#endif
