// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/keys.h"

#include <fnmatch.h>
#include <stddef.h>

#include "util/macros.h"

static const struct pinfold_git_key keys[] = {
	/* In a bare repository, a relative core.hooksPath starts at the git folder. */
	{ "core.bare", PINFOLD_GIT_WORD, true },
	{ "extensions.objectformat", PINFOLD_GIT_WORD, true },
	{ "extensions.refstorage", PINFOLD_GIT_WORD, true },
	{ "receive.denycurrentbranch", PINFOLD_GIT_WORD, true },
	{ "remote.*.mirror", PINFOLD_GIT_WORD, true },
	/* With these, any command may fetch. */
	{ "remote.*.promisor", PINFOLD_GIT_WORD, true },
	{ "remote.*.partialclonefilter", PINFOLD_GIT_REF, true },

	{ "core.repositoryformatversion", PINFOLD_GIT_VERSION, false },
	{ "core.worktree", PINFOLD_GIT_SUBMODULE_TREE, false },
	{ "core.filemode", PINFOLD_GIT_WORD, false },
	{ "core.symlinks", PINFOLD_GIT_WORD, false },
	{ "core.ignorecase", PINFOLD_GIT_WORD, false },
	{ "core.precomposeunicode", PINFOLD_GIT_WORD, false },
	{ "core.logallrefupdates", PINFOLD_GIT_WORD, false },
	{ "core.autocrlf", PINFOLD_GIT_WORD, false },
	{ "core.eol", PINFOLD_GIT_WORD, false },
	{ "core.quotepath", PINFOLD_GIT_WORD, false },
	{ "core.sparsecheckout", PINFOLD_GIT_WORD, false },
	{ "core.sparsecheckoutcone", PINFOLD_GIT_WORD, false },
	{ "index.sparse", PINFOLD_GIT_WORD, false },
	{ "extensions.worktreeconfig", PINFOLD_GIT_WORD, false },
	{ "extensions.relativeworktrees", PINFOLD_GIT_WORD, false },
	{ "lfs.repositoryformatversion", PINFOLD_GIT_WORD, false },
	{ "lfs.*.access", PINFOLD_GIT_WORD, false },
	{ "lfs.*.locksverify", PINFOLD_GIT_WORD, false },

	{ "remote.*.url", PINFOLD_GIT_URL, false },
	{ "remote.*.pushurl", PINFOLD_GIT_URL, false },
	{ "remote.*.fetch", PINFOLD_GIT_REF, false },
	{ "remote.*.gh-resolved", PINFOLD_GIT_REF, false },
	{ "remote.*.tagopt", PINFOLD_GIT_TAG_OPTION, false },
	{ "remote.*.prune", PINFOLD_GIT_WORD, false },
	{ "remote.pushdefault", PINFOLD_GIT_REMOTE, false },
	{ "branch.*.remote", PINFOLD_GIT_REMOTE, false },
	{ "branch.*.pushremote", PINFOLD_GIT_REMOTE, false },
	{ "branch.*.merge", PINFOLD_GIT_REF, false },
	{ "branch.*.gh-merge-base", PINFOLD_GIT_REF, false },
	{ "branch.*.vscode-merge-base", PINFOLD_GIT_REF, false },
	{ "branch.*.rebase", PINFOLD_GIT_WORD, false },
	{ "branch.*.description", PINFOLD_GIT_TEXT, false },
	{ "branch.*.github-pr-owner-number", PINFOLD_GIT_TEXT, false },
	{ "branch.*.github-pr-base-branch", PINFOLD_GIT_TEXT, false },
	{ "submodule.*.url", PINFOLD_GIT_URL, false },
	{ "submodule.*.active", PINFOLD_GIT_WORD, false },
	{ "submodule.*.branch", PINFOLD_GIT_REF, false },
	{ "submodule.*.update", PINFOLD_GIT_WORD, false },
	{ "submodule.active", PINFOLD_GIT_REF, false },

	{ "user.name", PINFOLD_GIT_TEXT, false },
	{ "user.email", PINFOLD_GIT_TEXT, false },
	{ "init.defaultbranch", PINFOLD_GIT_REF, false },
	{ "advice.detachedhead", PINFOLD_GIT_WORD, false },
	{ "color.ui", PINFOLD_GIT_WORD, false },
	{ "commit.gpgsign", PINFOLD_GIT_WORD, false },
	{ "tag.gpgsign", PINFOLD_GIT_WORD, false },
	{ "fetch.prune", PINFOLD_GIT_WORD, false },
	{ "gc.auto", PINFOLD_GIT_WORD, false },
	{ "maintenance.auto", PINFOLD_GIT_WORD, false },
	{ "merge.conflictstyle", PINFOLD_GIT_WORD, false },
	{ "merge.ff", PINFOLD_GIT_WORD, false },
	{ "pull.ff", PINFOLD_GIT_WORD, false },
	{ "pull.rebase", PINFOLD_GIT_WORD, false },
	{ "push.autosetupremote", PINFOLD_GIT_WORD, false },
	{ "push.default", PINFOLD_GIT_WORD, false },
	{ "rebase.autosquash", PINFOLD_GIT_WORD, false },
	{ "rebase.autostash", PINFOLD_GIT_WORD, false },
	{ "rerere.enabled", PINFOLD_GIT_WORD, false },
};

const struct pinfold_git_key *pinfold_git_key_find(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!fnmatch(keys[i].pattern, key, 0))
			return &keys[i];
	return NULL;
}
