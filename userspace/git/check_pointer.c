// SPDX-License-Identifier: GPL-2.0-or-later
/* The files through which a work tree and its git folder find each other. */
#include <fnmatch.h>

#include "git/check.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define GITDIR "gitdir: "

static const char *skip_climb(const char *text)
{
	while (pinfold_text_starts(text, "../"))
		text += strlen("../");
	return text;
}

/*
 * Returns the place that the one line @text names from the folder of the changed file, or NULL. A
 * ".." after a name is refused, because the label could make that name a link later.
 */
static char *resolve(const struct pinfold_guard_change *change, const char *text)
{
	char *line __free = pinfold_strndup(text, strcspn(text, "\r\n"));
	char *framed __free = pinfold_format("/%s/", skip_climb(line));
	char *folder __free = pinfold_path_parent(change->path);
	char *joined __free = pinfold_path_join(folder, line);

	if (!*line || !pinfold_text_consists_of(text + strlen(line), "\r\n") ||
	    strstr(framed, "/../") || pinfold_text_ends(line, " "))
		return NULL;
	return pinfold_path_resolve(change->root, joined, NULL);
}

static unsigned int rights_in(const struct pinfold_guard_change *change, const char *folder,
			      const char *name)
{
	char *path __free = pinfold_format("%s/%s", folder, name);

	return pinfold_rulebook_rights(change->book, path);
}

/* The label can move a relative pointer, which must then still lead to a name that ends in .git. */
static bool stays_covered(const char *text)
{
	const char *rest = skip_climb(text);

	return *text == '/' ||
	       !fnmatch("?(+([!/])/)*([!/]).git/@(modules|worktrees)/*", rest, FNM_EXTMATCH);
}

int pinfold_git_check_dot_git(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	const char *text = change->file.after.data + strlen(GITDIR);
	bool well_formed = pinfold_text_starts(change->file.after.data, GITDIR);
	char *git_dir __free = well_formed ? resolve(&change->file, text) : NULL;
	char *head __free = git_dir ? pinfold_format("%s/HEAD", git_dir) : NULL;

	if (head && stays_covered(text) && pinfold_git_folder_is_covered(change->file.book, head) &&
	    rights_in(&change->file, git_dir, "HEAD") & PINFOLD_RIGHT_WRITE)
		return 0;
	return pinfold_error_set(
		why,
		"it must lead to a git folder that the label can write, and that the rules cover");
}

bool pinfold_git_is_worktree_record(const char *path)
{
	char *record __free = pinfold_path_parent(path);
	char *records __free = pinfold_path_parent(record);

	return pinfold_text_ends(records, "/worktrees");
}

int pinfold_git_check_commondir(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	char *record __free = pinfold_path_parent(change->file.path);
	char *records __free = pinfold_path_parent(record);

	if (!strcmp(change->file.after.data, "../..\n") &&
	    pinfold_git_is_worktree_record(change->file.path) &&
	    pinfold_git_folder_is_covered(change->file.book, records))
		return 0;
	return pinfold_error_set(why, "it would send git to another folder's hooks and settings");
}

/* `git worktree repair` writes the file that it names, and `git worktree remove` deletes there. */
int pinfold_git_check_gitdir(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	char *pointer __free = resolve(&change->file, change->file.after.data);

	if (pointer && pinfold_text_ends(pointer, "/.git") &&
	    pinfold_rulebook_rights(change->file.book, pointer) & PINFOLD_RIGHT_WRITE)
		return 0;
	return pinfold_error_set(why, "it must name the .git of a folder that the label can write");
}
