/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A request to a model can have its provider fetch a URL or call a server, which would carry data
 * to any host. This knows the APIs of Anthropic, OpenAI and Google.
 */
#ifndef PINFOLD_INTERCEPT_REMOTE_TOOLS_H
#define PINFOLD_INTERCEPT_REMOTE_TOOLS_H

#include "credentials/limits.h"
#include "http/parse.h"

#define PINFOLD_RULE_REMOTE_TOOLS "credential:remote-tools"

/* Refuses a @body that asks for that, or that isn't JSON. */
void pinfold_remote_tools_judge(struct pinfold_span body, struct pinfold_refusal *refusal);

#endif
