// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/carried_paths.h"

#include <fnmatch.h>

#include "rules/glob.h"
#include "survey/link_trust.h"
#include "survey/project.h"
#include "survey/shell_expand.h"
#include "survey/wide_folders.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/shell.h"
#include "util/text.h"

#define SCRIPT_BYTES_MAX (256 << 10)
#define REASON "your agent's settings name it"
#define RESTRICTED (PINFOLD_RIGHTS_KEPT | PINFOLD_RIGHT_WATCH)

static int root_of(const struct pinfold_carrier *carrier)
{
	return pinfold_anchors_root(carrier->context->anchors);
}

static unsigned int rights_of(const struct pinfold_carrier *carrier, const char *path)
{
	char *name __free = pinfold_context_name(carrier->context, path);

	return pinfold_rulebook_rights(carrier->book, name);
}

/* What follows the home in @path, or NULL. */
static const char *in_home(const struct pinfold_carrier *carrier, const char *path)
{
	return pinfold_path_within(path,
				   pinfold_facts_get(&carrier->context->facts, PINFOLD_FACT_HOME));
}

void pinfold_carrier_leave(const struct pinfold_carrier *carrier, const char *path, const char *why)
{
	const char *rest = in_home(carrier, path);
	char *text __free = pinfold_format("%s%s (%s)", rest ? "~" : "", rest ?: path, why);

	pinfold_strv_add_unique(carrier->left_behind, text);
}

/* A hidden folder at the top of the home may hold a program's secrets beside its scripts. */
static bool is_too_wide(const struct pinfold_carrier *carrier, const char *folder)
{
	const struct pinfold_facts *facts = &carrier->context->facts;

	return pinfold_folder_is_wide_here(facts, folder) || pinfold_path_within(folder, "/dev") ||
	       pinfold_path_holds(folder, &facts->values[PINFOLD_FACT_CLAUDE_HOME]) ||
	       !fnmatch("/.+([!/])", in_home(carrier, folder) ?: "", FNM_EXTMATCH);
}

/* A program needs the modules that were installed with it. */
static char *package_of(const struct pinfold_carrier *carrier, const char *file)
{
	static const char *const marks[] = { "package.json", "pyproject.toml", "pyvenv.cfg" };
	const char *modules = strstr(file, "/node_modules/");
	char *folder = pinfold_path_parent(file);

	if (modules) {
		free(folder);
		return pinfold_strndup(file, modules + strlen("/node_modules") - file);
	}
	while (!is_too_wide(carrier, folder)) {
		char *inner __free = NULL;

		for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
			char *mark __free = pinfold_path_join(folder, marks[i]);

			if (!access(mark, F_OK))
				return folder;
		}
		inner = folder;
		folder = pinfold_path_parent(inner);
	}
	free(folder);
	return pinfold_strdup(file);
}

/* Any unprotected folder may have been an earlier run's workspace. */
static bool is_sound_link(const struct pinfold_carrier *carrier, const char *link,
			  const char *target)
{
	char *name __free = pinfold_anchors_name(carrier->context->anchors, link);
	char *package __free = package_of(carrier, link);
	struct stat status;

	return (!lstat(link, &status) && status.st_uid != getuid()) ||
	       pinfold_rulebook_rights(carrier->book, name) &
		       (PINFOLD_RIGHTS_KEPT | PINFOLD_RIGHT_LEAD) ||
	       pinfold_path_within(target, package);
}

/* NULL if it leads through a link that a label could have made, or into the project. */
static char *resolve(const struct pinfold_carrier *carrier, const char *path)
{
	const struct pinfold_context *context = carrier->context;
	struct pinfold_strv links __strv = {};
	char *target __free = pinfold_path_resolve(root_of(carrier), path, &links);

	if (pinfold_project_holds(&context->facts, target) ||
	    pinfold_link_find_untrusted(&context->facts, context->anchors, carrier->book, &links))
		return NULL;
	pinfold_strv_for_each(link, &links) {
		if (is_sound_link(carrier, link, target))
			continue;
		if (!(rights_of(carrier, target) & PINFOLD_RIGHT_READ))
			pinfold_carrier_leave(carrier, link, "a label could have made the link");
		return NULL;
	}
	return pinfold_take(target);
}

bool pinfold_carrier_trusts(const struct pinfold_carrier *carrier, const char *path)
{
	char *target __free = resolve(carrier, path);
	unsigned int rights = target ? rights_of(carrier, target) : 0;

	return target && (!(rights & PINFOLD_RIGHT_WRITE) || rights & PINFOLD_RIGHTS_KEPT);
}

static void add_rule(const struct pinfold_carrier *carrier, enum pinfold_rule_kind kind,
		     const char *path)
{
	char *name __free = pinfold_anchors_name(carrier->context->anchors, path);

	pinfold_strv_take(&pinfold_rulebook_add(carrier->book, kind, "carried:files", REASON)
				   ->paths,
			  pinfold_glob_join(name, ""));
}

static bool is_program(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) &&
	       (status.st_mode & 0111 ||
		!fnmatch("*.@(?(ba|z)sh|py|rb|pl|?([cm])[jt]s)", path, FNM_EXTMATCH));
}

static void open_path(const struct pinfold_carrier *carrier, const char *path)
{
	char *target __free = resolve(carrier, path);
	char *package __free = NULL, *inner __free = NULL;
	struct stat status;

	if (!target || stat(target, &status) ||
	    !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return;
	if (rights_of(carrier, target) & (PINFOLD_RIGHT_DENY | PINFOLD_RIGHT_HIDDEN))
		return pinfold_carrier_leave(carrier, target, "it is denied");
	/* A folder can also be listed because it leads to something readable. */
	inner = S_ISDIR(status.st_mode) ? pinfold_path_join(target, "any") : pinfold_strdup(target);
	if (rights_of(carrier, inner) & PINFOLD_RIGHT_READ)
		return;
	if (S_ISDIR(status.st_mode) && is_too_wide(carrier, target))
		return pinfold_carrier_leave(carrier, target, "too wide to open without --read");
	package = is_program(target) ? package_of(carrier, target) : pinfold_strdup(target);
	add_rule(carrier, PINFOLD_RULE_READ, package);
}

void pinfold_carrier_open(const struct pinfold_carrier *carrier, const char *word)
{
	const char *python = strstr(word, "/bin/python");
	char *venv __free = python ? pinfold_strndup(word, python - word) : NULL;
	char *mark __free = venv ? pinfold_format("%s/pyvenv.cfg", venv) : NULL;

	if (*word != '/')
		return;
	/* A virtual environment's Python is a link that leads out of it. */
	open_path(carrier, mark && !access(mark, F_OK) ? venv : word);
}

/* Returns the path that the shell's @word stands for, if that is known before it runs. */
static char *expand(const char *word)
{
	struct pinfold_scope scope __cleanup(pinfold_scope_release) = { .inherits = true };
	struct pinfold_strv values __strv = {};
	char *path __free = NULL;
	const char *rest;

	pinfold_expand_word(&scope, word, &values);
	if (values.count != 1 || *values.items[0] != '/' ||
	    strchr(values.items[0], PINFOLD_EXPAND_UNKNOWN))
		return NULL;
	path = pinfold_glob_split(values.items[0], &rest);
	return *rest ? NULL : pinfold_take(path);
}

/* A hook that can't append fails, and Claude Code then asks its model again and again. */
static void open_log(const struct pinfold_carrier *carrier, const char *path, bool is_harmless)
{
	char *target __free = resolve(carrier, path);
	unsigned int rights = target ? rights_of(carrier, target) : PINFOLD_RIGHT_WRITE;

	if (rights & PINFOLD_RIGHT_WRITE && !(rights & PINFOLD_RIGHTS_KEPT))
		return;
	if (rights & RESTRICTED ||
	    fnmatch("*@(.log|log.txt|log.jsonl|/logs/+([!/]))", target, FNM_EXTMATCH))
		return pinfold_carrier_leave(carrier, target, "a hook can't append to it");
	/* A label can read what it can write. */
	if (!is_harmless)
		return pinfold_carrier_leave(
			carrier, target,
			"it may hold other projects' prompts, so it needs --write");
	add_rule(carrier, PINFOLD_RULE_WRITE, target);
	/* As a link, it would have the hook outside append to any file. */
	add_rule(carrier, PINFOLD_RULE_PLAIN, target);
}

/* Whether the command in @line that ends at @end prints only fixed text and the time. */
static bool prints_fixed_text(const char *line, const char *end)
{
	char *before __free = pinfold_strndup(line, end - line);

	for (const char *at = before; (at = strpbrk(at, "$`")); at++)
		if (!pinfold_text_starts(at, "$(date"))
			return false;
	return !fnmatch("*([ \t])@(echo|printf|date)*([!;&|])", before, FNM_EXTMATCH);
}

static void open_logs(const struct pinfold_carrier *carrier, const char *script)
{
	char *lines __free = pinfold_strdup(script);

	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		const char *at = line + strspn(line, " \t");

		for (at = *at == '#' ? NULL : strstr(at, ">>"); at; at = strstr(at, ">>")) {
			struct pinfold_strv words __strv = {};
			const char *cursor = at += strlen(">>");
			char *path __free = pinfold_shell_next_command(&cursor, &words) ?
						    expand(words.items[0]) :
						    NULL;

			if (path)
				open_log(carrier, path, prints_fixed_text(line, at - strlen(">>")));
		}
	}
}

static void open_program(const struct pinfold_carrier *carrier, const char *path)
{
	char *target __free = NULL, *script __free = NULL;
	int fd __close = -1;

	pinfold_carrier_open(carrier, path);
	if (!pinfold_text_ends(path, "sh") || !pinfold_carrier_trusts(carrier, path))
		return;
	target = resolve(carrier, path);
	fd = target ? pinfold_path_open_file(root_of(carrier), target) : -1;
	script = fd < 0 ? NULL : pinfold_fd_read(fd, SCRIPT_BYTES_MAX, NULL);
	open_logs(carrier, script ?: "");
}

/* A hook's other arguments may be just what it keeps the agent away from. */
void pinfold_carrier_open_command(const struct pinfold_carrier *carrier, const char *command)
{
	struct pinfold_strv words __strv = {};

	open_logs(carrier, command);
	while (pinfold_shell_next_command(&command, &words)) {
		for (size_t i = 0; i < words.count; i++) {
			char *path __free = expand(words.items[i]);

			if (path && is_program(path))
				open_program(carrier, path);
			else if (path && i &&
				 !fnmatch("@(cd|--directory|--project)", words.items[i - 1],
					  FNM_EXTMATCH))
				pinfold_carrier_open(carrier, path);
		}
	}
}
