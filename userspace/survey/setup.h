/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Surveys the machine and makes a label's first generation of rules:
 *
 *	struct pinfold_setup setup __setup = {};
 *
 *	if (pinfold_setup_prepare(&setup, &options, &err) ||
 *	    pinfold_setup_compile(&setup, NULL, &err))
 */
#ifndef PINFOLD_SURVEY_SETUP_H
#define PINFOLD_SURVEY_SETUP_H

#include "survey/context.h"
#include "survey/generation.h"

struct pinfold_setup {
	struct pinfold_context context;
	struct pinfold_generation generation;
};

/* Release @setup afterwards, whatever the result. */
int pinfold_setup_prepare(struct pinfold_setup *setup, const struct pinfold_setup_options *options,
			  struct pinfold_error *err);

/* Makes the generation's table. @options may be NULL. */
int pinfold_setup_compile(struct pinfold_setup *setup,
			  const struct pinfold_compile_options *options, struct pinfold_error *err);

/* New fields for the "start" record: workspace, home, mode, policies and model_hosts. */
json_t *pinfold_setup_about(const struct pinfold_setup *setup);

/* If the file at @path is a hard link to a restricted one, that one's name. Otherwise NULL. */
const char *pinfold_setup_alias(const struct pinfold_setup *setup, const char *path);

/* Also removes the private TMPDIR that preparing made. */
void pinfold_setup_release(struct pinfold_setup *setup);

#define __setup __cleanup(pinfold_setup_release)

#endif
