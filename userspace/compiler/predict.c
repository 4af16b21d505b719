// SPDX-License-Identifier: GPL-2.0-or-later
#include "compiler/predict.h"

#include <sys/stat.h>

#include "../../kmod/rights.h"
#include "util/alloc.h"
#include "util/cleanup.h"

unsigned int pinfold_predict_rights(const struct pinfold_dfa *dfa, const char *name)
{
	return pinfold_dfa_rights(dfa, pinfold_dfa_walk(dfa, dfa->table->start, name));
}

static unsigned int match_second(const struct pinfold_dfa *dfa, const char *name)
{
	return pinfold_dfa_walk(dfa,
				pinfold_dfa_walk(dfa, dfa->table->start, PINFOLD_SECOND_PREFIX),
				name);
}

/* Whether @name lies in a private entry of a public folder. A new label owns no such entry. */
static bool is_withheld(const struct pinfold_dfa *dfa, const char *name)
{
	for (const char *end = name; *end == '/';) {
		char *entry __free = NULL;
		struct stat status;

		end = strchrnul(end + 1, '/');
		entry = pinfold_strndup(name, end - name);
		if (pinfold_dfa_is_public_entry(dfa, match_second(dfa, entry)))
			return !lstat(entry, &status) && pinfold_mode_is_private(status.st_mode);
	}
	return false;
}

enum pinfold_cause pinfold_predict_cause(const struct pinfold_dfa *dfa, const char *name,
					 unsigned int want)
{
	unsigned int rights = pinfold_predict_rights(dfa, name);
	enum pinfold_cause cause, withheld = PINFOLD_CAUSE_NONE;

	if (is_withheld(dfa, name)) {
		rights = pinfold_rights_withhold(rights,
						 pinfold_dfa_rights(dfa, match_second(dfa, name)));
		withheld = pinfold_rights_judge_withheld(rights, want);
	}
	cause = pinfold_rights_judge(rights, want);
	return cause > withheld ? cause : withheld;
}
