// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/variable.h"

#include <string.h>

#include "rules/glob.h"
#include "rules/nearest_word.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/path.h"
#include "util/places.h"
#include "util/text.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define FACT(name) (1ULL << PINFOLD_FACT_##name)

_Static_assert(PINFOLD_FACTS <= 64, "a variable has a bit for each fact");

struct pinfold_variable {
	const char *name;
	uint64_t facts;
	const char *in_home; /* its default place, relative to the home */
	const char *constant;
	bool tools;
	bool patterns; /* its values are resolved patterns, not paths */
	/* For git folders, the patterns that it stands for: from the root, and from each value. */
	const char *const *anywhere;
	const char *const *beneath;
};

/* A git folder's logs hold a HEAD and refs, so they count as a git folder too. */
static const char *const git_anywhere[] = {
	"**/*.git", "**/*.git/logs/**", "**/*.git/worktrees/*/**", "**/.git/modules/*/**", NULL,
};

static const char *const git_beneath[] = { "", "logs/**", "worktrees/*/**", "modules/*/**", NULL };

/* A bare repository may have work trees beside these folders, so they are named one by one. */
static const char *const git_data_anywhere[] = {
	"**/.git",
	"**/*.git/hooks",
	"**/*.git/info",
	"**/*.git/lfs",
	"**/*.git/logs",
	"**/*.git/objects",
	"**/*.git/refs",
	"**/*.git/reftable",
	"**/*.git/worktrees",
	NULL,
};

static const char *const git_data_beneath[] = {
	"hooks",     "info",	"lfs",		"logs",		"objects",  "refs",	 "reftable",
	"worktrees", "modules", "rebase-apply", "rebase-merge", "rr-cache", "sequencer", NULL,
};

/* $HOME is the first. */
static const struct pinfold_variable variables[] = {
	{ .name = "HOME", .in_home = "" },
	{ .name = "HOMES", .facts = FACT(HOME) },
	{ .name = "CONFIG", .facts = FACT(XDG_CONFIG), .in_home = "/.config" },
	{ .name = "DATA", .facts = FACT(XDG_DATA), .in_home = "/.local/share" },
	{ .name = "ZDOTDIR", .facts = FACT(ZDOTDIR), .in_home = "" },
	{ .name = "WORKSPACE", .facts = FACT(WORKSPACE) },
	{ .name = "REPOSITORY", .facts = FACT(REPOSITORY) },
	{ .name = "GIT_DIRS", .facts = FACT(GIT_DIRS) },
	{ .name = "GIT",
	  .facts = FACT(GIT_DIRS) | FACT(GIT_OTHERS),
	  .anywhere = git_anywhere,
	  .beneath = git_beneath },
	{ .name = "GIT_DATA",
	  .facts = FACT(GIT_DIRS) | FACT(GIT_OTHERS),
	  .anywhere = git_data_anywhere,
	  .beneath = git_data_beneath },
	{ .name = "GIT_LOOKALIKES", .facts = FACT(GIT_LOOKALIKES) },
	{ .name = "GIT_RUNS", .facts = FACT(GIT_RUNS) },
	{ .name = "GIT_READS", .facts = FACT(GIT_READS) },
	{ .name = "GIT_BORROWED", .facts = FACT(GIT_BORROWED) },
	{ .name = "PATH", .facts = FACT(PATH) },
	{ .name = "TOOLCHAINS", .facts = FACT(TOOLCHAINS) },
	{ .name = "CLAUDE_HOME", .facts = FACT(CLAUDE_HOME) },
	{ .name = "CLAUDE_JSON_DIR", .facts = FACT(CLAUDE_JSON_DIR) },
	{ .name = "CLAUDE_PROJECT", .facts = FACT(CLAUDE_PROJECT) },
	{ .name = "TOOLS",
	  .facts = FACT(PATH) | FACT(TOOLCHAINS) | FACT(TOOL_HOMES),
	  .tools = true },
	{ .name = "TOOL_SETTINGS", .facts = FACT(TOOL_SETTINGS) },
	{ .name = "DATABASE_SOCKETS", .facts = FACT(DATABASE_SOCKETS) },
	{ .name = "PROJECT_PATH", .facts = FACT(PROJECT_PATH), .patterns = true },
	{ .name = "LIBRARY_PATH", .facts = FACT(LIBRARY_PATH), .patterns = true },
	{ .name = "STARTUP_RUNS", .facts = FACT(STARTUP_RUNS), .patterns = true },
	{ .name = "ENVRC_RUNS", .facts = FACT(ENVRC_RUNS), .patterns = true },
	{ .name = "STARTUP_TOKENS", .facts = FACT(STARTUP_TOKENS) },
	{ .name = "GIT_TOKENS", .facts = FACT(GIT_TOKENS) },
	{ .name = "TMPDIR", .facts = FACT(TMPDIR) },
	{ .name = "CACHE", .facts = FACT(CACHE) },
	{ .name = "STATE", .facts = FACT(STATE) },
	{ .name = "PRIVATE", .facts = FACT(TMPDIR) | FACT(CACHE) | FACT(STATE) },
	{ .name = "DENIALS", .facts = FACT(DENIALS) },
	{ .name = "PRESETS", .constant = PINFOLD_PRESET_DIR },
};

/* Returns the new name of the variable at @text, known or not, or NULL. */
static char *read_name(const char *text, size_t *length)
{
	bool braced = pinfold_text_starts(text, "${");
	const char *name = text + 1 + braced;
	size_t size;

	*length = 0;
	if (*text != '$' || !(braced || strspn(name, CAPITALS)))
		return NULL;
	size = braced ? strcspn(name, "}") : strspn(name, CAPITALS "0123456789_");
	if (braced && !name[size])
		return NULL;
	*length = 1 + size + 2 * braced;
	return pinfold_strndup(name, size);
}

const struct pinfold_variable *pinfold_variable_find(const char *text, size_t *length)
{
	char *name __free = read_name(text, length);

	for (size_t i = 0; name && i < ARRAY_SIZE(variables); i++)
		if (*variables[i].name == *name && !strcmp(variables[i].name, name))
			return &variables[i];
	return NULL;
}

const struct pinfold_variable *pinfold_variable_find_root(const char *text, size_t *length)
{
	if (*text != '~' || (text[1] && text[1] != '/'))
		return pinfold_variable_find(text, length);
	*length = 1;
	return &variables[0];
}

int pinfold_variable_refuse(const char *text, struct pinfold_error *err)
{
	size_t length;
	char *name __free = read_name(text, &length);
	struct pinfold_nearest nearest = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		pinfold_nearest_offer(&nearest, variables[i].name);
	if (pinfold_nearest_is_close(&nearest))
		return pinfold_error_set(err, "unknown variable $%.80s; did you mean $%s?", name,
					 nearest.word);
	return pinfold_error_set(err,
				 "unknown variable $%.80s; a policy doesn't read the environment",
				 name);
}

int pinfold_variable_check_text(const char *text, struct pinfold_error *err)
{
	size_t length;

	for (; (text = strchr(text, '$')); text += text[1] == '$' ? 2 : 1)
		if (!pinfold_variable_find(text, &length) && length)
			return pinfold_variable_refuse(text, err);
	return 0;
}

/* A tool's protected tree must not contain the workspace, and must be on PATH or in a home. */
static bool is_tool(const struct pinfold_facts *facts, enum pinfold_fact fact, const char *path)
{
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	const struct pinfold_strv *homes = &facts->values[PINFOLD_FACT_HOME];

	if (workspace && pinfold_path_within(workspace, path))
		return false;
	return fact == PINFOLD_FACT_PATH || pinfold_path_among(path, homes);
}

void pinfold_variable_values(const struct pinfold_variable *variable,
			     const struct pinfold_facts *facts, bool widely,
			     struct pinfold_strv *values)
{
	const struct pinfold_strv *homes = &facts->values[PINFOLD_FACT_HOME];

	if (variable->constant)
		pinfold_strv_add(values, variable->constant);
	for (enum pinfold_fact fact = 0; fact < PINFOLD_FACTS; fact++) {
		const struct pinfold_strv *paths = &facts->values[fact];

		for (size_t i = 0; variable->facts & 1ULL << fact && i < paths->count; i++)
			if (!variable->tools || is_tool(facts, fact, paths->items[i]))
				pinfold_strv_add_unique(values, paths->items[i]);
	}
	for (size_t i = 0; variable->in_home && i < homes->count && (widely || !values->count);
	     i++) {
		bool root = !strcmp(homes->items[i], "/") && *variable->in_home;
		char *path __free = pinfold_format("%s%s", root ? "" : homes->items[i],
						   variable->in_home);

		pinfold_strv_add_unique(values, path);
	}
}

static void add_shape(const char *root, const char *shape, const char *rest,
		      struct pinfold_strv *resolved)
{
	struct pinfold_buffer pattern __buffer = {};

	pinfold_buffer_puts(&pattern, shape);
	pinfold_buffer_puts(&pattern, "/");
	pinfold_buffer_puts(&pattern, rest);
	pinfold_strv_take(resolved, pinfold_glob_join(root, pinfold_buffer_text(&pattern)));
}

static void add_shapes(const char *root, const char *const *shapes, const char *rest,
		       struct pinfold_strv *resolved)
{
	for (; *shapes; shapes++)
		add_shape(root, *shapes, rest, resolved);
}

void pinfold_variable_resolve(const struct pinfold_variable *variable,
			      const struct pinfold_facts *facts, bool widely, const char *rest,
			      struct pinfold_strv *resolved)
{
	struct pinfold_strv values __strv = {};

	if (variable->anywhere)
		add_shapes("/", variable->anywhere, rest, resolved);
	pinfold_variable_values(variable, facts, widely, &values);
	pinfold_strv_for_each(value, &values) {
		if (variable->patterns)
			add_shape("/", value, rest, resolved);
		/* The patterns in @anywhere already cover a folder named .git. */
		else if (variable->beneath && !pinfold_text_ends(value, "/.git"))
			add_shapes(value, variable->beneath, rest, resolved);
		else
			pinfold_strv_take(resolved, pinfold_glob_join(value, rest));
	}
}

char *pinfold_facts_substitute(const struct pinfold_facts *facts, const char *text)
{
	struct pinfold_buffer out __buffer = {};
	size_t length;

	for (const char *at = text; *at; at += length) {
		const struct pinfold_variable *variable =
			at == text ? pinfold_variable_find_root(at, &length) :
				     pinfold_variable_find(at, &length);
		struct pinfold_strv values __strv = {};

		if (!variable) {
			pinfold_buffer_add(&out, at, 1);
			length = pinfold_text_starts(at, "$$") ? 2 : 1;
			continue;
		}
		pinfold_variable_values(variable, facts, false, &values);
		if (!values.count)
			return NULL;
		pinfold_buffer_puts(&out, values.items[0]);
	}
	return pinfold_buffer_take(&out);
}

char *pinfold_facts_escape(const char *literal)
{
	struct pinfold_buffer text = {};

	for (; *literal; literal++)
		pinfold_buffer_printf(&text, *literal == '$' ? "$%c" : "%c", *literal);
	return pinfold_buffer_take(&text);
}
