// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/guard.h"

#include <fcntl.h>
#include <fnmatch.h>

#include "git/check.h"
#include "git/hash_changes.h"
#include "git/remotes.h"
#include "git/repository.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define SAMPLES_MAX 64

struct pinfold_git_guard {
	const struct pinfold_facts *facts;
	struct pinfold_made *made;
	struct pinfold_hash_changes hash_changes;
	struct pinfold_remotes remotes;
	struct pinfold_staged staged;
	int root;
};

static enum pinfold_git_file_kind kind_of(const struct pinfold_guard_attempt *attempt)
{
	return pinfold_git_file_kind(attempt->rule, attempt->change.path);
}

static bool is_head(const struct pinfold_guard_attempt *attempt)
{
	return kind_of(attempt) == PINFOLD_GIT_FILE_HEAD;
}

/* A file named HEAD outside the git folders, such as a project's own. */
static bool is_ordinary_head(const struct pinfold_guard_attempt *attempt)
{
	return is_head(attempt) &&
	       !pinfold_git_folder_is_covered(attempt->change.book, attempt->change.path);
}

struct pinfold_guard_traits pinfold_git_guard_traits(const struct pinfold_guard_attempt *attempt)
{
	enum pinfold_git_file_kind kind = kind_of(attempt);

	return (struct pinfold_guard_traits){
		.size_max = kind == PINFOLD_GIT_FILE_INDEX ? PINFOLD_GIT_INDEX_MAX :
							     PINFOLD_GIT_FILE_MAX,
		.unsynced = kind == PINFOLD_GIT_FILE_INDEX ||
			    (is_head(attempt) && !is_ordinary_head(attempt)),
		/* The user may leave a rebase for the agent to finish. */
		.anyone_deletes = attempt->rule->format == PINFOLD_GUARD_GIT_REBASE,
		.deleted_unread = attempt->rule->format == PINFOLD_GUARD_GIT_STATE,
	};
}

/* Whether the run made the repository at @path from @base. So it did if there is no HEAD yet. */
static bool is_own_repository(const struct pinfold_git_guard *git, int base, const char *path)
{
	int folder __close = openat(base, path, O_PATH | O_CLOEXEC);

	return folder >= 0 && (pinfold_repository_examine(folder).head == PINFOLD_HEAD_MISSING ||
			       pinfold_made_has_folder(git->made, folder));
}

static bool is_in_own_repository(const struct pinfold_git_guard *git,
				 const struct pinfold_guard_attempt *attempt)
{
	if (attempt->rule->format != PINFOLD_GUARD_GIT_STATE)
		return attempt->made && !strcmp(attempt->target.name, "config");
	return is_own_repository(git, attempt->target.folder,
				 kind_of(attempt) == PINFOLD_GIT_FILE_ALTERNATES ? "../.." : ".");
}

/* Follows up a change that was allowed. */
static int note_effects(struct pinfold_git_guard *git, const struct pinfold_guard_attempt *attempt,
			const struct pinfold_git_change *change, struct pinfold_error *why)
{
	const struct pinfold_folder_entry *target = &attempt->target;
	enum pinfold_git_file_kind kind = kind_of(attempt);

	if (change->changes_hash && attempt->enforced &&
	    pinfold_hash_changes_add(&git->hash_changes, target->folder, why))
		return -1;
	if (attempt->rule->format == PINFOLD_GUARD_GIT_CONFIG)
		pinfold_remotes_add(&git->remotes, target, change, git->facts);
	if (is_head(attempt) && !target->status.st_ino && !is_ordinary_head(attempt))
		pinfold_made_add_folder(git->made, target->folder);
	if (kind == PINFOLD_GIT_FILE_INDEX) {
		char *git_dir __free = pinfold_path_parent(attempt->change.path);

		pinfold_staged_add(&git->staged, git_dir);
	}
	return 0;
}

static int check_content(struct pinfold_git_guard *git, const struct pinfold_guard_attempt *attempt,
			 struct pinfold_error *why)
{
	struct pinfold_git_change change __git_change = {
		.file = attempt->change,
		.own_repository = is_in_own_repository(git, attempt),
	};

	if (kind_of(attempt) == PINFOLD_GIT_FILE_INDEX) {
		change.hash_size = pinfold_repository_hash_size(attempt->target.folder);
		if (!change.hash_size)
			return pinfold_error_set(why, "the checker can't read git's configuration");
	}
	if (pinfold_git_check(&change, why))
		return -1;
	return note_effects(git, attempt, &change, why);
}

/* Whether the folder @name in @base is missing, or holds only the samples that `git init` copies. */
static bool holds_only_samples(int base, const char *name)
{
	int fd = openat(base, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder __closedir = fd < 0 ? NULL : pinfold_must(fdopendir(fd));
	const struct dirent *entry;

	if (!folder)
		return errno == ENOENT;
	for (size_t count = 0; (entry = readdir(folder)); count++)
		if (count == SAMPLES_MAX ||
		    (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..") &&
		     !pinfold_text_ends(entry->d_name, ".sample")))
			return false;
	return true;
}

/*
 * A label can write in modules/src/hooks if that is the git folder of a submodule. So
 * modules/src must not become a repository, in this run or in a later one.
 */
static int check_new_repository(const struct pinfold_guard_attempt *attempt,
				struct pinfold_error *why)
{
	static const char *const names[] = { "hooks", "branches", "remotes" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!holds_only_samples(attempt->target.folder, names[i]))
			return pinfold_error_set(
				why,
				"it would make a repository that obeys what is in its folder %s",
				names[i]);
	return 0;
}

/* Whether the target is the HEAD, objects or refs of a repository, or its list of alternates. */
static bool is_needed(const struct pinfold_guard_attempt *attempt)
{
	struct pinfold_repository_parts parts;

	if (!is_head(attempt) && !S_ISDIR(attempt->target.status.st_mode))
		return kind_of(attempt) == PINFOLD_GIT_FILE_ALTERNATES;
	parts = pinfold_repository_examine(attempt->target.folder);
	return parts.head != PINFOLD_HEAD_INVALID && (parts.objects_and_refs || parts.commondir);
}

/* The git folder that the run was granted must stay the one that git outside finds. */
static int keep_own_pointer(const struct pinfold_git_guard *git,
			    const struct pinfold_guard_attempt *attempt, struct pinfold_error *why)
{
	const struct pinfold_strv *facts = git->facts->values;
	char *folder __free = pinfold_path_parent(attempt->change.path);

	if (kind_of(attempt) == PINFOLD_GIT_FILE_POINTER &&
	    (pinfold_strv_contains(&facts[PINFOLD_FACT_REPOSITORY], folder) ||
	     pinfold_strv_contains(&facts[PINFOLD_FACT_GIT_DIRS], folder)))
		return pinfold_error_set(
			why,
			"it tells git where the workspace's repository is; change it outside Pinfold");
	return 0;
}

int pinfold_git_guard_save(struct pinfold_git_guard *git, struct pinfold_guard_attempt *attempt,
			   struct pinfold_error *why)
{
	bool is_new = !attempt->target.status.st_ino;

	if (keep_own_pointer(git, attempt, why))
		return -1;
	if (is_ordinary_head(attempt)) {
		if (!is_new && is_needed(attempt))
			return pinfold_error_set(
				why, "no rule covers its repository; change it outside Pinfold");
	} else if (is_head(attempt) && is_new && check_new_repository(attempt, why)) {
		return -1;
	}
	if (attempt->rule->format == PINFOLD_GUARD_GIT_CONFIG && attempt->enforced)
		pinfold_git_config_drop_work_tree(&attempt->change);
	/* Git would copy each file that it lists, following any link that is there by then. */
	if (kind_of(attempt) == PINFOLD_GIT_FILE_RERERE && attempt->enforced)
		attempt->change.after.size = 0;
	return check_content(git, attempt, why);
}

static bool is_of_worktree(const struct pinfold_guard_attempt *attempt)
{
	char *path __free = pinfold_path_join("/", attempt->change.path);

	return pinfold_git_is_worktree_record(path) &&
	       pinfold_git_folder_is_covered(attempt->change.book, path);
}

bool pinfold_git_guard_may_prune(const struct pinfold_git_guard *git,
				 const struct pinfold_guard_attempt *attempt)
{
	char *path __free = pinfold_path_join("/", attempt->change.path);
	char *record __free = pinfold_path_parent(path);

	return is_of_worktree(attempt) &&
	       !pinfold_repository_examine(attempt->target.folder).objects_and_refs &&
	       pinfold_repository_lost_worktree(git->root, record);
}

/* `git worktree remove` goes on to delete these even if it couldn't delete the worktree. */
static bool is_needed_by_worktree(const struct pinfold_guard_attempt *attempt)
{
	return is_of_worktree(attempt) && (kind_of(attempt) == PINFOLD_GIT_FILE_POINTER ||
					   !strcmp(attempt->target.name, "index"));
}

int pinfold_git_guard_delete(struct pinfold_git_guard *git,
			     const struct pinfold_guard_attempt *attempt, struct pinfold_error *why)
{
	if (attempt->rule->format != PINFOLD_GUARD_GIT_STATE)
		return check_content(git, attempt, why);
	if (keep_own_pointer(git, attempt, why))
		return -1;
	if ((is_needed(attempt) || is_needed_by_worktree(attempt)) &&
	    !is_in_own_repository(git, attempt))
		return pinfold_error_set(
			why,
			"its repository needs it, and this run didn't make that; delete it outside Pinfold");
	return note_effects(git, attempt, &(struct pinfold_git_change){}, why);
}

int pinfold_git_guard_open(struct pinfold_git_guard *git,
			   const struct pinfold_guard_attempt *attempt, bool *harmless,
			   struct pinfold_error *why)
{
	bool is_new = !attempt->target.status.st_ino;

	if (keep_own_pointer(git, attempt, why))
		return -1;
	if (is_head(attempt) && is_new && !is_ordinary_head(attempt)) {
		if (check_new_repository(attempt, why))
			return -1;
		/* `git clone` writes its first HEAD in place. That can spoil only a new repository. */
		pinfold_made_add_folder(git->made, attempt->target.folder);
		*harmless = true;
	} else if (is_ordinary_head(attempt) && is_needed(attempt)) {
		/* Beside objects and refs it is surely a real HEAD, so tell the program at once. */
		return pinfold_error_set(why, PINFOLD_GIT_UNCOVERED);
	} else if (is_head(attempt) && is_needed(attempt) && !is_in_own_repository(git, attempt)) {
		return pinfold_error_set(
			why,
			"git outside would disown the folder meanwhile; rename a new file over it");
	}
	/* An index that is saved meanwhile is checked for the hash that the unchecked file gives. */
	if (attempt->rule->format == PINFOLD_GUARD_GIT_CONFIG ||
	    !strcasecmp(attempt->target.name, "commondir"))
		return pinfold_hash_changes_watch(&git->hash_changes, attempt->target.folder, why);
	return 0;
}

/* `git init` makes one to test the file system. If that failed, it would check out links as files. */
bool pinfold_git_guard_allows_symlink(const struct pinfold_git_guard *git,
				      const struct pinfold_guard_attempt *attempt, const char *text)
{
	return !attempt->rule && !strcmp(text, "testing") &&
	       !fnmatch("t??????", attempt->target.name, 0) &&
	       is_own_repository(git, attempt->target.folder, ".");
}

struct pinfold_git_guard *pinfold_git_guard_new(const struct pinfold_facts *facts, int root,
						struct pinfold_made *made,
						struct pinfold_rights_source source)
{
	struct pinfold_git_guard *git = pinfold_alloc(1, sizeof(*git));

	git->facts = facts;
	git->made = made;
	git->root = root;
	git->staged = (struct pinfold_staged){ .root = root, .source = source };
	return git;
}

void pinfold_git_guard_findings(const struct pinfold_git_guard *git,
				struct pinfold_git_findings *findings)
{
	pinfold_remotes_find(&git->remotes, findings);
}

const struct pinfold_staged *pinfold_git_guard_staged(const struct pinfold_git_guard *git)
{
	return &git->staged;
}

void pinfold_git_guard_free(struct pinfold_git_guard *git)
{
	pinfold_hash_changes_finish(&git->hash_changes);
	pinfold_remotes_clear(&git->remotes);
	pinfold_staged_clear(&git->staged);
	free(git);
}
