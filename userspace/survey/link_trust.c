// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/link_trust.h"

#include "survey/project.h"
#include "util/lookup.h"
#include "util/path.h"

static const enum pinfold_fact local_facts[] = {
	PINFOLD_FACT_HOME,     PINFOLD_FACT_WORKSPACE,	PINFOLD_FACT_REPOSITORY,
	PINFOLD_FACT_GIT_DIRS, PINFOLD_FACT_XDG_CONFIG, PINFOLD_FACT_XDG_DATA,
	PINFOLD_FACT_ZDOTDIR,
};

bool pinfold_facts_is_local(const struct pinfold_facts *facts, const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(local_facts); i++)
		if (pinfold_path_among(path, &facts->values[local_facts[i]]))
			return true;
	return false;
}

const char *pinfold_link_find_untrusted(const struct pinfold_facts *facts,
					const struct pinfold_anchors *anchors,
					const struct pinfold_rulebook *book,
					const struct pinfold_strv *links)
{
	const unsigned int held = PINFOLD_RIGHT_LEAD | PINFOLD_RIGHT_PROTECT | PINFOLD_RIGHT_DENY |
				  PINFOLD_RIGHT_FIXED | PINFOLD_RIGHT_HIDDEN;

	pinfold_strv_for_each(link, links) {
		char *name __free = pinfold_anchors_name(anchors, link);
		struct stat st;
		unsigned int rights;

		if (geteuid() &&
		    !fstatat(pinfold_anchors_root(anchors), link + 1, &st, AT_SYMLINK_NOFOLLOW) &&
		    !st.st_uid)
			continue;
		if (pinfold_project_holds(facts, link))
			return link;
		/* This is much quicker than working out all the rights, and settles most links. */
		if (!pinfold_rulebook_find(book, PINFOLD_RULE_WRITE, name))
			continue;
		rights = pinfold_rulebook_rights(book, name);
		if (rights & PINFOLD_RIGHT_WRITE &&
		    !(rights & held && pinfold_facts_is_local(facts, link)))
			return link;
	}
	return NULL;
}

bool pinfold_link_is_planted(int root, const struct pinfold_strv *links)
{
	pinfold_strv_for_each(link, links) {
		char *folder __free = pinfold_path_parent(link);
		struct stat st, parent;

		if (!fstatat(root, link + 1, &st, AT_SYMLINK_NOFOLLOW) && st.st_uid &&
		    st.st_uid != geteuid() && !pinfold_path_stat(root, folder, &parent) &&
		    parent.st_mode & S_ISVTX && parent.st_mode & 0002)
			return true;
	}
	return false;
}
