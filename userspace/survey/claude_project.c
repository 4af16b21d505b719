// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/claude_project.h"

#include <ctype.h>
#include <stdint.h>

#include "survey/project.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define NAME_LENGTH_MAX 200

/* Claude Code works on UTF-16, so a character beyond U+FFFF counts twice. */
static void add_unit(struct pinfold_buffer *name, uint32_t *hash, uint32_t unit)
{
	char kept = unit < 0x80 && isalnum(unit) ? unit : '-';

	if (name->length < NAME_LENGTH_MAX + 1)
		pinfold_buffer_add(name, &kept, 1);
	*hash = *hash * 31 + unit;
}

static uint32_t next_character(const char **text)
{
	unsigned char first = *(*text)++;
	int more = (first >= 0xc0) + (first >= 0xe0) + (first >= 0xf0);
	uint32_t code = more ? first & 0x3f >> more : first;

	for (; more && (**text & 0xc0) == 0x80; more--)
		code = code << 6 | (*(*text)++ & 0x3f);
	return code;
}

static void add_base36(struct pinfold_buffer *name, uint32_t number)
{
	if (number >= 36)
		add_base36(name, number / 36);
	pinfold_buffer_add(name, &"0123456789abcdefghijklmnopqrstuvwxyz"[number % 36], 1);
}

/* All but letters and digits become dashes. A long name is cut, and ends in a hash of the path. */
static char *name_of(const char *path)
{
	struct pinfold_buffer name __buffer = {};
	uint32_t hash = 0;

	while (*path) {
		uint32_t code = next_character(&path);

		if (code > 0xffff)
			add_unit(&name, &hash, 0xd7c0 + (code >> 10));
		add_unit(&name, &hash, code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
	}
	if (name.length > NAME_LENGTH_MAX) {
		name.length = NAME_LENGTH_MAX;
		pinfold_buffer_puts(&name, "-");
		add_base36(&name, hash > INT32_MAX ? -hash : hash);
	}
	return pinfold_buffer_take(&name);
}

static void add_folder(struct pinfold_facts *facts, const char *folder)
{
	const char *home = pinfold_facts_get(facts, PINFOLD_FACT_CLAUDE_HOME);
	char *projects __free = NULL, *name __free = NULL, *path __free = NULL;

	if (!home || !folder)
		return;
	projects = pinfold_path_join(home, "projects");
	name = name_of(folder);
	path = pinfold_path_join(projects, name);
	pinfold_facts_add(facts, PINFOLD_FACT_CLAUDE_PROJECT, path);
}

/* A folder in the project came with a repository, or is a label's to write. */
static void add_home(struct pinfold_facts *facts, int root, const char *chosen)
{
	const char *home = pinfold_facts_get(facts, PINFOLD_FACT_HOME);
	char *typed __free = home && chosen && *chosen ? pinfold_path_typed(chosen, home) : NULL;
	char *real __free = typed ? pinfold_path_resolve(root, typed, NULL) : NULL;
	bool is_moved = real && !pinfold_project_holds(facts, real);
	char *folder __free = NULL;

	if (!home)
		return;
	folder = is_moved ? pinfold_strdup(real) : pinfold_path_join(home, ".claude");
	pinfold_facts_add(facts, PINFOLD_FACT_CLAUDE_HOME, folder);
	pinfold_facts_add(facts, PINFOLD_FACT_CLAUDE_JSON_DIR, is_moved ? real : home);
}

/* Sessions go by the folder that they start in, and memory by the repository's main work tree. */
void pinfold_claude_survey(struct pinfold_facts *facts, int root, const char *chosen)
{
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	char *current __free = getcwd(NULL, 0);

	add_home(facts, root, chosen);
	add_folder(facts, workspace);
	add_folder(facts, pinfold_facts_get(facts, PINFOLD_FACT_REPOSITORY));
	if (workspace && current && pinfold_path_within(current, workspace))
		add_folder(facts, current);
	pinfold_strv_for_each(git_dir, &facts->values[PINFOLD_FACT_GIT_DIRS]) {
		char *top __free = pinfold_path_parent(git_dir);

		if (pinfold_text_ends(git_dir, "/.git"))
			add_folder(facts, top);
	}
}
