// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/credentials.h"

#include "util/credential.h"
#include "util/lookup.h"
#include "util/path.h"

static void check_file(struct pinfold_facts *facts, int root, const char *folder, const char *name)
{
	char *path __free = pinfold_path_join(folder, name);
	int fd __close = pinfold_path_open_file(root, path);

	if (fd >= 0 && pinfold_credential_in_file(fd))
		pinfold_facts_add(facts, PINFOLD_FACT_GIT_TOKENS, path);
}

void pinfold_git_credentials_survey(struct pinfold_facts *facts, int root,
				    const struct pinfold_strv *submodules)
{
	pinfold_strv_for_each(folder, &facts->values[PINFOLD_FACT_GIT_DIRS]) {
		check_file(facts, root, folder, "config.worktree");
		check_file(facts, root, folder, "config");
	}
	pinfold_strv_for_each(folder, submodules)
		check_file(facts, root, folder, "config");
	pinfold_strv_for_each(top, &facts->values[PINFOLD_FACT_REPOSITORY])
		check_file(facts, root, top, ".gitmodules");
	pinfold_strv_for_each(file, &facts->values[PINFOLD_FACT_GIT_RUNS])
		check_file(facts, root, file, "");
	pinfold_strv_for_each(config, &facts->values[PINFOLD_FACT_XDG_CONFIG])
		check_file(facts, root, config, "git/config");
	pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME]) {
		check_file(facts, root, home, ".gitconfig");
		check_file(facts, root, home, ".config/git/config");
	}
}
