// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/ancestry.h"

#include "git/object_format.h"
#include "git/repository.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define COMMITS_MAX 50000
#define ENVIRONMENT_BYTES_MAX (4 << 20)
#define VARIABLE "GIT_DIR="

static char *find_git_dir(pid_t pid)
{
	char *link __free = pinfold_format("/proc/%d/cwd", pid);
	char *file __free = pinfold_format("/proc/%d/environ", pid);
	char *folder __free = realpath(link, NULL);
	struct pinfold_repository repository __repository = {};
	int root __close = open("/", O_PATH | O_CLOEXEC);
	size_t size = 0;
	char *variables __free = pinfold_file_read(AT_FDCWD, file, ENVIRONMENT_BYTES_MAX, &size);

	if (!folder || !variables)
		return NULL;
	/* Git sets the variable for the helper that speaks HTTP. */
	for (const char *at = variables; at < variables + size; at += strlen(at) + 1)
		if (pinfold_text_starts(at, VARIABLE))
			return pinfold_path_join(folder, at + strlen(VARIABLE));
	pinfold_repository_find(&repository, root, folder);
	return pinfold_take(repository.git_dir);
}

static bool descends(struct pinfold_object_reader *reader, const char *newer, const char *older,
		     size_t *budget)
{
	json_auto_t *seen = pinfold_must(json_object());
	struct pinfold_strv queue __strv = {};

	pinfold_strv_add(&queue, newer);
	for (size_t i = 0; i < queue.count && *budget; i++, --*budget) {
		struct pinfold_git_commit commit __commit = {};
		const struct pinfold_git_object *object;

		if (!strcmp(queue.items[i], older))
			return true;
		object = pinfold_object_read(reader, queue.items[i]);
		if (object && !strcmp(object->type, "commit"))
			pinfold_commit_parse(&commit, object);
		pinfold_strv_for_each(parent, &commit.parents) {
			if (json_object_get(seen, parent))
				continue;
			json_object_set_new_nocheck(seen, parent, json_true());
			pinfold_strv_add(&queue, parent);
		}
	}
	return false;
}

json_t *pinfold_ancestry_check(pid_t pid, const json_t *commands)
{
	char *git_dir __free = find_git_dir(pid);
	struct pinfold_object_reader reader __cleanup(pinfold_object_reader_clear) = {
		.git_dir = git_dir
	};
	json_t *answers = pinfold_must(json_array()), *command;
	size_t budget = COMMITS_MAX, i;

	json_array_foreach(commands, i, command)
		json_array_append_new(answers,
				      json_boolean(git_dir &&
						   descends(&reader,
							    pinfold_json_string(command, "new"),
							    pinfold_json_string(command, "old"),
							    &budget)));
	return answers;
}
