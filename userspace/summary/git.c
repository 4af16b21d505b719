// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/git.h"

#include "audit/mask.h"
#include "summary/format.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/text.h"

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
	if (findings->address_count || findings->more_addresses)
		print_addresses(findings, facts);
}
