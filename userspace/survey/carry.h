/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Carries the user's own set-up of an agent into the label: the MCP servers, hooks and plugins that
 * the policy's "carry" points at. Agents use much the same keys for these, at any depth.
 */
#ifndef PINFOLD_SURVEY_CARRY_H
#define PINFOLD_SURVEY_CARRY_H

#include "rules/policy.h"
#include "survey/carried_paths.h"

/* Adds file rules to the carrier's book, and hosts and credentials to @policy. */
void pinfold_carry(const struct pinfold_carrier *carrier, struct pinfold_policy *policy);

#endif
