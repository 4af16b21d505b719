/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A burst's new files are noted after they are made, so a supervisor that is killed may leave some
 * out. The journal names the burst's folders, and each file's time of birth and the label's
 * audit log tell the rest.
 */
#ifndef PINFOLD_VERSIONS_UNNOTED_H
#define PINFOLD_VERSIONS_UNNOTED_H

#include <jansson.h>

/*
 * Adds them to the journal of the ended run in the store's @folder. If it can't, it adds nothing.
 * @list_made returns a new object whose keys are the paths that the label made, as
 * pinfold_text_json() spells them; or NULL if some may be missing.
 */
void pinfold_unnoted_recover(const char *folder, json_t *(*list_made)(const void *data),
			     const void *data);

#endif
