/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `pinfold init` has learnt of the user's package registries. */
#ifndef PINFOLD_SURVEY_FOUND_REGISTRIES_H
#define PINFOLD_SURVEY_FOUND_REGISTRIES_H

#include <jansson.h>

#include "util/buffer.h"
#include "util/strv.h"

struct pinfold_stand_in {
	char *place; /* as state.copy spells it */
	struct pinfold_buffer content;
};

/* Starts out zeroed. No password or token gets in. */
struct pinfold_registries {
	struct pinfold_strv hosts; /* as network.allow spells them */
	struct pinfold_strv settings; /* "NAME=VALUE": the same choices, for inside a label */
	struct pinfold_buffer
		npmrc; /* likewise, for npm's scopes, which no shell variable can set */
	json_t *credentials; /* an array of entries for a policy; NULL if there are none */
	struct pinfold_stand_in *files;
	size_t file_count;
	char *signing_socket; /* gpg-agent's, or NULL */
};

#endif
