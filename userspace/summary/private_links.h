/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * No protected name holds in a label's private folders, since package managers unpack whole
 * repositories there. A link into them would pass off such a folder as part of the project, and
 * git, run there by a shell's prompt, would obey its hooks and settings. So such links don't
 * outlast the run that made them.
 *
 * A link to a regular file stays, as a virtual environment's python needs. A later run could put
 * a folder in the file's place, so the link is remembered, and checked as each run ends.
 */
#ifndef PINFOLD_SUMMARY_PRIVATE_LINKS_H
#define PINFOLD_SUMMARY_PRIVATE_LINKS_H

#include "audit/entry.h"
#include "summary/input.h"
#include "survey/remembered.h"

struct pinfold_private_links {
	const struct pinfold_facts *facts;
	bool enforces; /* otherwise links are only listed */
	const struct pinfold_rulebook
		*discarded; /* its kept paths are about to be undone; or NULL */
	int root;
	struct pinfold_keeper *keeper; /* or NULL */
	struct pinfold_remembered kept;
	json_t *seen; /* the links and folders that were examined already */
	struct pinfold_strv lines; /* for the summary */
};

/* Whether @path, which is resolved, lies in the private folders of any of the user's runs. */
bool pinfold_path_is_private(const struct pinfold_facts *facts, const char *path);

/* Call these only once the label has ended: they act on what is on the disk now. */
void pinfold_private_links_init(struct pinfold_private_links *links,
				const struct pinfold_summary_input *input);
/* Checks each place where the record says that a link may have arrived. */
void pinfold_private_links_add(struct pinfold_private_links *links,
			       const struct pinfold_entry *entry);
/* Checks the links that earlier runs kept, and the whole workspace if the log was @incomplete. */
void pinfold_private_links_finish(struct pinfold_private_links *links, bool incomplete);
void pinfold_private_links_clear(struct pinfold_private_links *links);

#endif
