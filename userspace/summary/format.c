// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/format.h"

#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

static const char *beneath(const char *path, const char *folder)
{
	const char *rest = folder && folder[1] ? pinfold_path_within(path, folder) : NULL;

	return rest && rest[0] ? rest + 1 : NULL;
}

char *pinfold_format_path(const struct pinfold_facts *facts, const char *path)
{
	const char *home = pinfold_facts_get(facts, PINFOLD_FACT_HOME);
	char *current __free = getcwd(NULL, 0);
	const char *rest = beneath(path, current);
	char *quoted __free = NULL;

	if (rest && strcmp(current, home) && !strchr("-~@", rest[0]))
		return pinfold_text_quote(rest);

	rest = beneath(path, home);
	quoted = pinfold_text_quote(rest ?: path);
	return pinfold_format("%s%s", rest ? "~/" : "", quoted);
}

void pinfold_format_list(const struct pinfold_strv *lines, bool incomplete, const char *more)
{
	for (size_t i = 0; i < lines->count && i < PINFOLD_LIST_LINES_MAX; i++)
		fprintf(stderr, "  %s\n", lines->items[i]);
	if (lines->count > PINFOLD_LIST_LINES_MAX || incomplete)
		fprintf(stderr, "  %s\n", more);
}
