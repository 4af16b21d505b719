// SPDX-License-Identifier: GPL-2.0-or-later
/* The files of a git folder, other than configuration, that steer git. Each is known by its name. */
#include <fnmatch.h>
#include <regex.h>

#include "git/check.h"
#include "git/plumbing.h"
#include "git/repository.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

static bool matches(const char *form, const char *text)
{
	regex_t compiled;
	bool found;

	if (regcomp(&compiled, form, REG_EXTENDED | REG_NOSUB))
		return false;
	found = !regexec(&compiled, text, 0, NULL, 0);
	regfree(&compiled);
	return found;
}

static int check_head(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	if (!strstr(change->file.after.data, "..") &&
	    matches("^(ref: refs/[^[:cntrl:] ]+|[0-9a-f]{40}|[0-9a-f]{64})\r?\n?$",
		    change->file.after.data))
		return 0;
	return pinfold_error_set(why, "it must name a ref or a commit, or git disowns the folder");
}

/* Git's other strategies are scripts, which pass saved options on to commands that write files. */
static int check_strategy_name(const char *name, struct pinfold_error *why)
{
	if (matches("^(ort|recursive|subtree|ours)\r?\n?$", name))
		return 0;
	return pinfold_error_set(
		why,
		"git would run this merge strategy when you continue; use ort, ours or subtree");
}

static int check_strategy(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	return check_strategy_name(change->file.after.data, why);
}

static int check_sequencer(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	static const char strategy[] = "options.strategy\n";
	struct pinfold_strv entries __strv = {};

	if (pinfold_git_parse_config(change->file.after.data, change->file.after.size, &entries))
		return pinfold_error_set(why, "the system's git can't read the new content");
	pinfold_strv_for_each(entry, &entries)
		if (pinfold_text_starts(entry, strategy) &&
		    check_strategy_name(entry + strlen(strategy), why))
			return -1;
	return 0;
}

/* Those that `git am` takes. `git apply` has more, such as one that names a file to write. */
#define APPLY_SWITCH "--(no-)?(ignore-space-change|ignore-whitespace|reject)"
#define APPLY_VALUE "(--(whitespace|directory|exclude|include)=|-[Cp])[^']+"

static int check_apply_options(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	if (matches("^( '(" APPLY_SWITCH "|" APPLY_VALUE ")')*\n?$", change->file.after.data))
		return 0;
	return pinfold_error_set(why, "git am would pass on an option that it doesn't take itself");
}

static bool has_line(const char *text, const char *line)
{
	char *lines __free = pinfold_format("\n%s\n", text);
	char *whole __free = pinfold_format("\n%s\n", line);

	return strstr(lines, whole);
}

/* The lender may have alternates of its own, so its list must be guarded too. */
static bool may_borrow_from(const struct pinfold_git_change *change, const char *line)
{
	char *info __free = pinfold_path_parent(change->file.path);
	char *objects __free = pinfold_path_parent(info);
	char *joined __free = pinfold_path_join(objects, line);
	char *lender __free = pinfold_path_resolve(change->file.root, joined, NULL);
	char *list __free = pinfold_path_join(lender, "info/alternates");

	return line[0] != '"' &&
	       pinfold_rulebook_find(change->file.book, PINFOLD_RULE_GUARD, list) &&
	       pinfold_rulebook_rights(change->file.book, list) & PINFOLD_RIGHT_READ;
}

static int check_alternates(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	char *lines __free = pinfold_strdup(change->file.after.data);

	/* Git drops the objects that it can borrow, and loses them with the lender. */
	if (!change->own_repository)
		return pinfold_error_set(
			why,
			"this run didn't make the repository; change where it borrows objects from outside Pinfold");
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
		if (line[0] && line[0] != '#' && !has_line(change->file.before.data, line) &&
		    !may_borrow_from(change, line))
			return pinfold_error_set(
				why,
				"%.200s is not the objects of a repository that the label can read",
				line);
	return 0;
}

static int check_tables(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	if (strchr(change->file.after.data, '/'))
		return pinfold_error_set(why,
					 "git would read and delete a table in another folder");
	return 0;
}

static const struct state_file {
	const char *name;
	enum pinfold_git_file_kind kind;
	int (*check)(const struct pinfold_git_change *change, struct pinfold_error *why);
} files[] = {
	{ "index", PINFOLD_GIT_FILE_INDEX, pinfold_git_check_index },
	{ "sharedindex.*", PINFOLD_GIT_FILE_INDEX, pinfold_git_check_index },
	{ "HEAD", PINFOLD_GIT_FILE_HEAD, check_head },
	{ "alternates", PINFOLD_GIT_FILE_ALTERNATES, check_alternates },
	{ ".git", PINFOLD_GIT_FILE_POINTER, pinfold_git_check_dot_git },
	{ "gitdir", PINFOLD_GIT_FILE_POINTER, pinfold_git_check_gitdir },
	{ "commondir", PINFOLD_GIT_FILE_POINTER, pinfold_git_check_commondir },
	{ "strategy", PINFOLD_GIT_FILE_OTHER, check_strategy },
	{ "apply-opt", PINFOLD_GIT_FILE_OTHER, check_apply_options },
	{ "opts", PINFOLD_GIT_FILE_OTHER, check_sequencer },
	{ "tables.list", PINFOLD_GIT_FILE_OTHER, check_tables },
	{ "MERGE_RR", PINFOLD_GIT_FILE_RERERE, NULL },
};

static const struct state_file *find_file(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (!fnmatch(files[i].name, basename(path), FNM_CASEFOLD))
			return &files[i];
	return NULL;
}

enum pinfold_git_file_kind pinfold_git_file_kind(const struct pinfold_rule *rule, const char *path)
{
	const struct state_file *file = find_file(path);

	return file && rule->format == PINFOLD_GUARD_GIT_STATE ? file->kind :
								 PINFOLD_GIT_FILE_OTHER;
}

/* A HEAD is guarded anywhere, but `objects` only in a git folder. */
bool pinfold_git_folder_is_covered(const struct pinfold_rulebook *book, const char *path)
{
	char *folder __free = pinfold_path_parent(path);
	char *objects __free = pinfold_format("%s/objects/", folder);

	return pinfold_rulebook_find(book, PINFOLD_RULE_GUARD, objects);
}

/* This goes by content alone, because a label can add objects and refs at any later time. */
static int check_ordinary_head(const struct pinfold_content *content, struct pinfold_error *why)
{
	if (pinfold_repository_accepts_head(content->data))
		return pinfold_error_set(why, PINFOLD_GIT_UNCOVERED);
	return 0;
}

int pinfold_git_check_state(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	const struct state_file *file = find_file(change->file.path);
	const struct pinfold_content *content = &change->file.after;

	if (!file)
		return pinfold_error_set(why, "git-state knows no file of this name");
	if (!file->check)
		return 0;
	if (file->kind == PINFOLD_GIT_FILE_HEAD &&
	    !pinfold_git_folder_is_covered(change->file.book, change->file.path))
		return check_ordinary_head(content, why);
	if (file->kind != PINFOLD_GIT_FILE_INDEX && strlen(content->data) != content->size)
		return pinfold_error_set(why, "the new content holds a NUL");
	return file->check(change, why);
}
