/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The facts about the machine that a policy's variables stand for. survey/ finds them. */
#ifndef PINFOLD_RULES_FACTS_H
#define PINFOLD_RULES_FACTS_H

#include "util/strv.h"

/*
 * Each fact is a list of paths. A pattern that begins with a variable, such as "$WORKSPACE",
 * becomes one pattern for each value. If the list is empty, it matches nothing.
 */
enum pinfold_fact {
	PINFOLD_FACT_HOME, /* $HOME first, then the one in /etc/passwd if it differs */
	PINFOLD_FACT_XDG_CONFIG, /* $XDG_CONFIG_HOME if it is set; ~/.config is implied */
	PINFOLD_FACT_XDG_DATA, /* $XDG_DATA_HOME likewise */
	PINFOLD_FACT_ZDOTDIR, /* $ZDOTDIR likewise */
	PINFOLD_FACT_WORKSPACE, /* at most one; with none, relative paths match nothing */
	PINFOLD_FACT_REPOSITORY, /* the top of its work tree, unless that is or holds a home */
	PINFOLD_FACT_GIT_DIRS, /* its git folder and its common one */
	PINFOLD_FACT_GIT_OTHERS, /* git folders that get no grant, such as local remotes */
	PINFOLD_FACT_GIT_LOOKALIKES, /* in a submodule's name, a folder called hooks or the like */
	PINFOLD_FACT_GIT_RUNS, /* core.hooksPath, include.path and the like: protected */
	PINFOLD_FACT_GIT_READS, /* core.excludesFile and the like: readable */
	PINFOLD_FACT_GIT_ROOTS, /* http.sslCAInfo: more certificates that the user trusts */
	PINFOLD_FACT_GIT_BORROWED, /* the objects of other repositories that it uses */
	/*
	 * Folders on PATH: readable and protected. Leave out
	 * a project's own (.venv/bin), and a home or a folder that holds one.
	 */
	PINFOLD_FACT_PATH,
	PINFOLD_FACT_TOOLCHAINS, /* their install trees, protected in a home; never ~/.local */
	PINFOLD_FACT_CLAUDE_HOME, /* $CLAUDE_CONFIG_DIR, or else ~/.claude */
	PINFOLD_FACT_CLAUDE_JSON_DIR, /* the same, or else the home: it holds .claude.json */
	PINFOLD_FACT_CLAUDE_PROJECT, /* the project's folders in its "projects" */
	PINFOLD_FACT_TOOL_HOMES, /* hidden trees of which only parts are toolchains: protected */
	PINFOLD_FACT_TOOL_SETTINGS, /* data files in a hidden folder that is on PATH */
	PINFOLD_FACT_WORKTREES, /* the tops of the repository's work trees, the main one first */
	PINFOLD_FACT_OUTER_PROJECTS, /* the tops of the repositories around it, the nearest first */
	PINFOLD_FACT_STARTUP_TOKENS, /* start-up files that hold a credential */
	PINFOLD_FACT_GIT_TOKENS, /* git's configuration files that hold one */
	PINFOLD_FACT_DATABASE_SOCKETS, /* in /tmp, with a server at them; and their locks */
	/* The values of these four are resolved patterns. */
	PINFOLD_FACT_PROJECT_PATH, /* folders that are searched for commands, and stay writable */
	PINFOLD_FACT_LIBRARY_PATH, /* those on LD_LIBRARY_PATH */
	PINFOLD_FACT_STARTUP_RUNS, /* files that the shells' start-up files source or run */
	PINFOLD_FACT_ENVRC_RUNS, /* likewise for the project's .envrc files */
	PINFOLD_FACT_TMPDIR, /* private to the run */
	PINFOLD_FACT_CACHE, /* private to the project's runs */
	PINFOLD_FACT_STATE, /* likewise: agents' own settings and history */
	PINFOLD_FACT_DENIALS, /* the file of latest denials: readable and never changed */
	/* These are enforced in every mode, except on the four above. */
	PINFOLD_FACT_PINFOLD_FILES, /* never changed: binaries, module, policy folders */
	PINFOLD_FACT_PINFOLD_DATA, /* never read: logs, socket, roots of all private folders */
	PINFOLD_FACT_TMP_ROOT, /* likewise, and so is this path followed by "+" and anything */
	PINFOLD_FACTS
};

/* Absolute paths with no symbolic link and no final slash. Starts out zeroed. */
struct pinfold_facts {
	struct pinfold_strv values[PINFOLD_FACTS];
};

/* Copies @path, unless it is there already. */
void pinfold_facts_add(struct pinfold_facts *facts, enum pinfold_fact fact, const char *path);

/* The first value, or NULL. */
const char *pinfold_facts_get(const struct pinfold_facts *facts, enum pinfold_fact fact);
/* Whether a folder on PATH has the program @name. */
bool pinfold_facts_have_program(const struct pinfold_facts *facts, const char *name);
void pinfold_facts_release(struct pinfold_facts *facts);

/*
 * Returns a copy of @text with the first value of each "$VARIABLE" in its place,
 * and "$" for "$$": for env.set, args and state. NULL if a variable has no value.
 */
char *pinfold_facts_substitute(const struct pinfold_facts *facts, const char *text);

/* Returns a new text that the above turns into @literal. */
char *pinfold_facts_escape(const char *literal);

#endif
