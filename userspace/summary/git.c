// SPDX-License-Identifier: GPL-2.0-only
#include "summary/git.h"

#include "audit/mask.h"
#include "summary/format.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/text.h"

/*
 * Either side may be the one to keep, so the command only shows the difference. It isn't
 * `git diff`, which would obey the index flags and attributes that the label has set.
 */
static char *describe_stale(const struct pinfold_git_stale_file *stale,
			    const struct pinfold_facts *facts)
{
	char *current __free = getcwd(NULL, 0);
	char *folder __free = pinfold_format_path(facts, stale->top);
	char *file __free = pinfold_format_path(facts, stale->path);
	bool here = current && !strcmp(current, stale->top);

	if (!stale->hash)
		return pinfold_format("# %s is still there, and no longer tracked", file);
	return pinfold_format("git%s%s cat-file blob %.12s | diff -uN -- %s -", here ? "" : " -C ",
			      here ? "" : folder, stale->hash, file);
}

static void print_stale(const struct pinfold_git_findings *findings,
			const struct pinfold_facts *facts)
{
	struct pinfold_strv lines __strv = {};

	for (size_t i = 0; i < findings->stale_count; i++)
		pinfold_strv_take(&lines, describe_stale(&findings->stale[i], facts));
	pinfold_warn("the run changed protected files in git's index, so those on disk are stale.");
	pinfold_warn("read each change before you commit, stash or check out:");
	pinfold_format_list(&lines, findings->more_stale, "git status  # there are more");
}

static char *without_password(const char *address)
{
	struct pinfold_buffer masked __buffer = {};

	pinfold_mask_words(&masked, address, strlen(address) + 1, &(struct pinfold_strv){}, false);
	return pinfold_text_escape(masked.data);
}

static char *describe_address(const struct pinfold_git_new_address *address,
			      const struct pinfold_facts *facts)
{
	char *key __free = pinfold_text_escape(address->key);
	char *path __free = pinfold_format_path(facts, address->path);
	char *now __free = without_password(address->now);
	char *was __free = address->was ? without_password(address->was) : NULL;

	return pinfold_format("%s: %s is %s (%s%s)%s", path, key, now, was ? "was " : "new",
			      was ?: "", address->local ? "; a push runs the hooks there" : "");
}

static void print_addresses(const struct pinfold_git_findings *findings,
			    const struct pinfold_facts *facts)
{
	struct pinfold_strv lines __strv = {};

	for (size_t i = 0; i < findings->address_count; i++)
		pinfold_strv_take(&lines, describe_address(&findings->addresses[i], facts));
	pinfold_warn("the address of a remote changed; look before you push or pull:");
	pinfold_format_list(&lines, findings->more_addresses,
			    "and more; git remote -v lists those of a repository");
}

void pinfold_summary_print_git(const struct pinfold_git_findings *findings,
			       const struct pinfold_facts *facts)
{
	if (findings->stale_count || findings->more_stale)
		print_stale(findings, facts);
	if (findings->address_count || findings->more_addresses)
		print_addresses(findings, facts);
}
