/* SPDX-License-Identifier: GPL-2.0-only */
/* Has the supervisor keep a file's earlier state before a label changes it. */
#ifndef PINFOLD_KEEP_H
#define PINFOLD_KEEP_H

#include "answer.h"
#include "attempt.h"

/*
 * Returns PINFOLD_ANSWER_YES if there is nothing to keep, or once it is kept. The caller
 * frees *@reason. An attempt with PINFOLD_CHANGE_HELD is always put to the supervisor.
 */
enum pinfold_answer pinfold_keep_ask(const struct pinfold_policy *policy,
				     struct pinfold_attempt *attempt, char **reason);

#endif
