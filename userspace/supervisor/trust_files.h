/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The files from which a label's programs take their roots: the user's own, and the authorities of
 * this run. They lie in its private TMPDIR, and only its variables name them.
 */
#ifndef PINFOLD_SUPERVISOR_TRUST_FILES_H
#define PINFOLD_SUPERVISOR_TRUST_FILES_H

#include "rules/facts.h"
#include "util/buffer.h"
#include "util/error.h"

/* Starts out zeroed. */
struct pinfold_trust {
	struct pinfold_strv roots; /* the paths of the user's own, the system's first */

	/* private */
	char *path;
	int folder;
	bool has_system, for_java;
	struct pinfold_buffer others; /* the certificates beyond the system's, in PEM */
};

/*
 * Makes the files with no authority yet, so that one can be added while the run lasts. The user's
 * roots are those that their variables name, or those in the label's @env.
 */
int pinfold_trust_open(struct pinfold_trust *trust, const struct pinfold_facts *facts,
		       const struct pinfold_strv *env, struct pinfold_error *err);

/* Adds the variables that most programs heed to @env, as NAME=VALUE. */
void pinfold_trust_add_variables(const struct pinfold_trust *trust, struct pinfold_strv *env);
/* These override a project's "cafile" and a JDK's own roots, so they are set apart. */
void pinfold_trust_add_npm(const struct pinfold_trust *trust, struct pinfold_strv *env);
void pinfold_trust_add_java(struct pinfold_trust *trust, struct pinfold_strv *env);

int pinfold_trust_add_authority(struct pinfold_trust *trust, const char *certificate,
				struct pinfold_error *err);

void pinfold_trust_close(struct pinfold_trust *trust);

#endif
