// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/named_files.h"

#include <fnmatch.h>

#include "git/closed.h"
#include "git/plumbing.h"
#include "git/programs.h"
#include "git/worktrees.h"
#include "util/lookup.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define CONFIG_BYTES_MAX (16 << 20)
#define CONFIG_FILES_MAX 256

#define OPTIONAL ":(optional)"

enum meaning {
	INCLUDE,
	HOOKS, /* a path to what git runs, or copies to where it runs it */
	LIST, /* a path to what git only reads */
	ROOTS, /* a path to certificates */
	HOOK_COMMAND,
	COMMAND,
	ADDRESS,
};

static const struct path_key {
	const char *word; /* any file that sets the key has this word: keys take no escapes */
	const char *pattern;
	enum meaning meaning;
} path_keys[] = {
	{ "include", "include?(if.*).path", INCLUDE },
	{ "hookspath", "core.hookspath", HOOKS },
	{ "template", "init.templatedir", HOOKS },
	{ "excludesfile", "core.excludesfile", LIST },
	{ "attributesfile", "core.attributesfile", LIST },
	{ "template", "commit.template", LIST },
	{ "ignorerevsfile", "blame.ignorerevsfile", LIST },
	{ "allowedsignersfile", "gpg.ssh.allowedsignersfile", LIST },
	{ "sslcainfo", "http.?(*.)sslcainfo", ROOTS },
	{ "fsmonitor", "core.fsmonitor", HOOK_COMMAND },
	{ "command", "hook.*.command", HOOK_COMMAND },
	{ "command", "*.*command", COMMAND },
	{ "cmd", "*.*cmd", COMMAND },
	{ "hook", "@(gc.recentobjects|uploadpack.packobjects)hook", COMMAND },
	{ "filter", "@(filter.*.@(clean|smudge|process)|interactive.difffilter)", COMMAND },
	{ "textconv", "diff.*.textconv", COMMAND },
	{ "external", "diff.external", COMMAND },
	{ "driver", "merge.*.driver", COMMAND },
	{ "tool", "@(diff|merge)tool.*.path", COMMAND },
	{ "editor", "@(core|sequence).editor", COMMAND },
	{ "pager", "@(core.pager|pager.*)", COMMAND },
	{ "askpass", "core.askpass", COMMAND },
	{ "gitproxy", "core.gitproxy", COMMAND },
	{ "helper", "credential.?(*.)helper", COMMAND },
	{ "program", "gpg.?(*.)program", COMMAND },
	{ "pack", "remote.*.@(upload|receive)pack", COMMAND },
	{ "customtransfer", "lfs.customtransfer.*.path", COMMAND },
	{ "!", "@(alias.*|submodule.*.update)", COMMAND },
	{ NULL, "remote.*.?(push)url", ADDRESS },
};

struct survey {
	struct pinfold_facts *facts;
	int root;
	const char *top;
	struct pinfold_strv files; /* read already, or still to be */
};

/*
 * Whether @line may give a local path as a remote's address. A continued line could hide one,
 * but a label can't add such a line.
 */
static bool may_name_folder(const char *line)
{
	return strcasestr(line, "url") && (!strchr(line, ':') || strstr(line, "file:"));
}

/* Most files name no other, and are not worth starting git for. */
static bool may_name_files(int fd)
{
	size_t size;
	char *text __free = pinfold_fd_read(fd, CONFIG_BYTES_MAX, &size);

	if (!text || lseek(fd, 0, SEEK_SET))
		return false;
	for (char *line = text; line < text + size; line += strlen(line) + 1) {
		*strchrnul(line, '\n') = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(path_keys); i++)
			if (path_keys[i].word ? !!strcasestr(line, path_keys[i].word) :
						may_name_folder(line))
				return true;
	}
	return false;
}

static char *expand(const struct survey *survey, const char *base, const char *value)
{
	if (pinfold_text_starts(value, "~/")) {
		base = pinfold_facts_get(survey->facts, PINFOLD_FACT_HOME);
		value += 1 + strspn(value + 1, "/");
	}
	if (value[0] == '/')
		base = "/";
	return base && value[0] ? pinfold_path_settle(survey->root, base, value) : NULL;
}

/* Returns whether it was added. */
static bool add_path(struct survey *survey, enum pinfold_fact fact, const char *path)
{
	char *target __free = path ? pinfold_path_resolve(survey->root, path, NULL) : NULL;
	struct stat st;

	/* /dev/null is the usual way to switch hooks off. */
	if (!path || (!pinfold_path_stat(survey->root, target, &st) && S_ISCHR(st.st_mode)) ||
	    pinfold_path_holds(target, &survey->facts->values[PINFOLD_FACT_HOME]))
		return false;

	/* Leave its links unresolved: survey/aliases.c protects them, and decides whether to follow. */
	pinfold_facts_add(survey->facts, fact, path);
	return true;
}

/*
 * A protected program also becomes readable. A hook needs that wherever it is. A helper may
 * hold a token, so it is added only if it lies in the project.
 */
static void add_command(struct survey *survey, const struct path_key *key, const char *command)
{
	struct pinfold_strv programs __strv = {};

	pinfold_git_command_programs(command, &programs);
	pinfold_strv_for_each(program, &programs) {
		char *path __free = expand(survey, survey->top, program);

		if (path && !pinfold_path_is_folder(survey->root, path) &&
		    (key->meaning == HOOK_COMMAND ||
		     pinfold_path_among(path, &survey->facts->values[PINFOLD_FACT_REPOSITORY]) ||
		     pinfold_path_among(path, &survey->facts->values[PINFOLD_FACT_GIT_DIRS])))
			add_path(survey, PINFOLD_FACT_GIT_RUNS, path);
	}
}

/* A push runs the hooks of a remote on this machine, whatever its folder is called. */
static void add_remote(struct survey *survey, const char *address)
{
	size_t scheme = pinfold_text_starts(address, "file:///") ? strlen("file://") : 0;
	char *path __free = expand(survey, survey->top, address + scheme);
	char *target __free = path ? pinfold_path_resolve(survey->root, path, NULL) : NULL;

	if (target && !pinfold_text_ends(target, ".git") &&
	    pinfold_repository_may_be_at(survey->root, target))
		pinfold_facts_add(survey->facts, PINFOLD_FACT_GIT_OTHERS, target);
}

static void add_value(struct survey *survey, const struct path_key *key, const char *file,
		      const char *value)
{
	char *folder __free = pinfold_path_parent(file), *path __free = NULL;

	if (pinfold_text_starts(value, OPTIONAL))
		value += strlen(OPTIONAL);
	switch (key->meaning) {
	case INCLUDE:
		path = expand(survey, folder, value);
		if (add_path(survey, PINFOLD_FACT_GIT_RUNS, path))
			pinfold_strv_add_unique(&survey->files, path);
		break;
	case HOOKS:
	case LIST:
		path = expand(survey, survey->top, value);
		add_path(survey,
			 key->meaning == LIST ? PINFOLD_FACT_GIT_READS : PINFOLD_FACT_GIT_RUNS,
			 path);
		break;
	case ROOTS:
		path = expand(survey, survey->top, value);
		add_path(survey, PINFOLD_FACT_GIT_ROOTS, path);
		break;
	case HOOK_COMMAND:
	case COMMAND:
		add_command(survey, key, value);
		break;
	case ADDRESS:
		add_remote(survey, value);
		break;
	}
}

static int read_config(struct survey *survey, const char *file, struct pinfold_error *err)
{
	int fd __close = pinfold_path_open_file(survey->root, file);
	struct pinfold_strv entries __strv = {};

	if (fd < 0 || !may_name_files(fd))
		return 0;
	/* Git doesn't act on a file that it can't parse. But it would on one that took too long. */
	if (pinfold_git_read_config(fd, &entries))
		return errno == ETIMEDOUT ? pinfold_error_errno(err, "git didn't read %s", file) :
					    0;

	pinfold_strv_for_each(entry, &entries) {
		char *value = entry;
		const char *key = strsep(&value, "\n");

		for (size_t i = 0; value && i < ARRAY_SIZE(path_keys); i++)
			if (!fnmatch(path_keys[i].pattern, key, FNM_EXTMATCH))
				add_value(survey, &path_keys[i], file, value);
	}
	return 0;
}

static void add_file(struct survey *survey, const char *folder, const char *name)
{
	if (folder)
		pinfold_strv_take(&survey->files, pinfold_path_join(folder, name));
}

static void add_repository_files(struct survey *survey, const struct pinfold_repository *repository)
{
	if (repository->unproven)
		return;
	add_file(survey, repository->common_dir, "config");
	add_file(survey, repository->git_dir, "config.worktree");
}

/* Reads the files, and those that they include. */
static int read_configs(struct survey *survey, struct pinfold_error *err)
{
	int failed = 0;

	for (size_t i = 0; !failed && i < survey->files.count && i < CONFIG_FILES_MAX; i++)
		failed = pinfold_git_refuse_closed(survey->root, survey->files.items[i], err) ?:
				 read_config(survey, survey->files.items[i], err);
	pinfold_strv_clear(&survey->files);
	return failed;
}

/* A label can run `git init` in its workspace, which must not hide the repository around that. */
static int survey_outer(struct pinfold_facts *facts, int root, const char *top,
			struct pinfold_error *err)
{
	struct pinfold_repository outer __repository = {};
	struct survey survey = { .facts = facts, .root = root };
	char *parent __free = NULL;
	struct stat status;

	if (!top || !top[1])
		return 0;
	parent = pinfold_path_parent(top);
	pinfold_repository_find(&outer, root, parent);
	survey.top = outer.top;
	/* Git doesn't obey another user's repository. */
	if (outer.top && !pinfold_path_stat(root, outer.common_dir, &status) &&
	    status.st_uid == geteuid()) {
		add_repository_files(&survey, &outer);
		pinfold_worktrees_add_outer(facts, root, &outer);
	}
	return read_configs(&survey, err) ?: survey_outer(facts, root, outer.top, err);
}

int pinfold_named_files_read(struct pinfold_facts *facts, int root,
			     const struct pinfold_repository *repository, struct pinfold_error *err)
{
	struct survey survey = { .facts = facts, .root = root, .top = repository->top };

	add_file(&survey, "/etc", "gitconfig");
	add_file(&survey, pinfold_facts_get(facts, PINFOLD_FACT_XDG_CONFIG), "git/config");
	pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME]) {
		add_file(&survey, home, ".config/git/config");
		add_file(&survey, home, ".gitconfig");
	}
	add_repository_files(&survey, repository);
	return read_configs(&survey, err);
}

int pinfold_named_files_survey(struct pinfold_facts *facts, int root,
			       const struct pinfold_repository *repository,
			       struct pinfold_error *err)
{
	struct survey survey = { .facts = facts, .root = root, .top = repository->top };
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);

	/* The workspace may be a bare repository. */
	if (workspace && pinfold_repository_is_at(root, workspace)) {
		pinfold_facts_add(facts, PINFOLD_FACT_GIT_OTHERS, workspace);
		add_file(&survey, workspace, "config");
	}
	if (read_configs(&survey, err) || pinfold_named_files_read(facts, root, repository, err))
		return -1;
	return survey_outer(facts, root, repository->top, err);
}
