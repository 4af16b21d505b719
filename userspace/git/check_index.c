// SPDX-License-Identifier: GPL-2.0-or-later
/* Git writes and deletes the paths in its index without checking where they lead. */
#include "git/check.h"
#include "git/index.h"
#include "git/repository.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

struct walk {
	const struct pinfold_guard_change *change;
	struct pinfold_index old;
	bool more; /* @old has not reached its end */
	struct pinfold_buffer passed; /* the name before the current one in @old */
	struct pinfold_buffer checked; /* the last new name */
	char *top;
	bool looked_for_top;
};

static void end_walk(struct walk *walk)
{
	pinfold_index_close(&walk->old);
	pinfold_buffer_clear(&walk->passed);
	pinfold_buffer_clear(&walk->checked);
	free(walk->top);
}

/* Some file systems ignore case, and dots and spaces at a name's end, or have short names. */
static bool is_dot_git(const char *name, size_t length)
{
	while (length && strchr(". ", name[length - 1]))
		length--;
	return (length == 4 && !strncasecmp(name, ".git", 4)) ||
	       (length == 5 && !strncasecmp(name, "git~1", 5));
}

static int check_path(const char *path, bool is_folder, struct pinfold_error *why)
{
	for (const char *name = path, *end;; name = end + 1) {
		end = strchrnul(name, '/');
		if (end - name <= 2 && name + strspn(name, ".") == end)
			return pinfold_error_set(why, "the entry %.200s would leave the work tree",
						 path);
		if (is_dot_git(name, end - name))
			return pinfold_error_set(why, "the entry %.200s lies in a git folder",
						 path);
		if (!*end || (is_folder && !end[1]))
			return 0;
	}
}

static size_t shared_length(const char *name, const struct pinfold_buffer *other, size_t least)
{
	size_t length = 0;

	while (length < other->length && name[length] == other->data[length])
		length++;
	return length > least ? length : least;
}

static void keep(struct pinfold_buffer *copy, const struct pinfold_buffer *name)
{
	copy->length = 0;
	pinfold_buffer_add(copy, name->data, name->length);
}

static bool is_git_folder(struct walk *walk, const char *name, size_t length)
{
	char *relative __free = pinfold_strndup(name, length), *path __free = NULL;

	if (!walk->looked_for_top) {
		char *git_dir __free = pinfold_path_parent(walk->change->path);

		walk->top = pinfold_repository_work_tree(walk->change->root, git_dir);
		walk->looked_for_top = true;
	}
	path = walk->top ? pinfold_path_join(walk->top, relative) : NULL;
	return path && pinfold_repository_is_at(walk->change->root, path);
}

/*
 * A git folder can have any name. Only folders that the old index had nothing in are
 * looked at: both lists are sorted, so the old names on either side tell which those are.
 */
static int check_folders(struct walk *walk, const struct pinfold_buffer *name,
			 struct pinfold_error *why)
{
	size_t known;

	while (walk->more && strcmp(walk->old.name.data, name->data) < 0) {
		keep(&walk->passed, &walk->old.name);
		walk->more = pinfold_index_next(&walk->old) > 0;
	}
	known = walk->more ? shared_length(name->data, &walk->old.name, 0) : 0;
	known = shared_length(name->data, &walk->passed, known);
	known = shared_length(name->data, &walk->checked, known);
	keep(&walk->checked, name);

	for (const char *slash = name->data + known; (slash = strchr(slash, '/')); slash++)
		if (is_git_folder(walk, name->data, slash - name->data))
			return pinfold_error_set(
				why,
				"the entry %.200s lies in a git folder; have git ignore that folder",
				name->data);
	return 0;
}

static int refuse_format(struct pinfold_error *why)
{
	return pinfold_error_set(why, "it is not an index as git writes them");
}

int pinfold_git_check_index(const struct pinfold_git_change *change, struct pinfold_error *why)
{
	struct walk walk __cleanup(end_walk) = { .change = &change->file };
	struct pinfold_strv resolved __strv = {};
	struct pinfold_index index __index = {};
	bool nameless = false, split = false;
	int more;

	if (pinfold_index_open(&index, &change->file.after, change->hash_size))
		return refuse_format(why);
	walk.more = !pinfold_index_open(&walk.old, &change->file.before, change->hash_size) &&
		    pinfold_index_next(&walk.old) > 0;

	while ((more = pinfold_index_next(&index)) > 0) {
		if (!index.name.length)
			nameless = true;
		else if (check_path(index.name.data, index.is_folder, why) ||
			 check_folders(&walk, &index.name, why))
			return -1;
	}
	/* In a split index, such an entry takes its name from the shared one. */
	if (more || pinfold_index_finish(&index, &resolved, &split) || (nameless && !split))
		return refuse_format(why);
	pinfold_strv_for_each(path, &resolved)
		if (check_path(path, false, why))
			return -1;
	return 0;
}
