/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a label's environment has of the run's credentials: placeholders, and roots to trust. */
#ifndef PINFOLD_LAUNCH_CREDENTIAL_VARIABLES_H
#define PINFOLD_LAUNCH_CREDENTIAL_VARIABLES_H

#include "launch/environment.h"
#include "supervisor/lending.h"

/* Call this once @env has what the policy and the flags pass on. */
int pinfold_credential_variables_add(struct pinfold_environment *env,
				     struct pinfold_lending *lending,
				     const struct pinfold_policy *policy,
				     struct pinfold_error *err);

#endif
