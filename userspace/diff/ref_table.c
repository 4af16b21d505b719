// SPDX-License-Identifier: GPL-2.0-only
#include "diff/ref_table.h"

#include <limits.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define PACKED_BYTES_MAX (256 << 20)
#define SYMBOLIC "ref: "

struct reader {
	struct pinfold_account *account;
	const char *git_dir;
	enum pinfold_side side;
	json_t *refs;
};

const char *pinfold_ref_target(const char *value)
{
	return pinfold_text_starts(value, SYMBOLIC) ? value + strlen(SYMBOLIC) : NULL;
}

/* What the run didn't change was then as it is now. */
static char *read_file(const struct reader *reader, const char *path, size_t limit)
{
	const struct pinfold_change *change = pinfold_account_find(reader->account, path);
	int fd __close = -1;

	if (reader->side == PINFOLD_SIDE_NOW || !change || !change->differs)
		fd = pinfold_tree_open(&reader->account->tree, path, 0);
	else if (S_ISREG(change->kept.status.mode) && !change->lost)
		fd = pinfold_account_open_kept(reader->account, change);
	return fd < 0 ? NULL : pinfold_fd_read(fd, limit, NULL);
}

static void set(const struct reader *reader, const char *name, const char *value)
{
	size_t length = strlen(value);

	if (pinfold_ref_target(value) || ((length == 40 || length == 64) &&
					  pinfold_text_consists_of(value, PINFOLD_DIGITS "abcdef")))
		json_object_set_new_nocheck(reader->refs, name, json_string_nocheck(value));
	else
		json_object_del(reader->refs, name);
}

static void read_packed(const struct reader *reader)
{
	char *path __free = pinfold_path_join(reader->git_dir, "packed-refs");
	char *text __free = read_file(reader, path, PACKED_BYTES_MAX);
	char *rest = text, *line;

	while ((line = strsep(&rest, "\n"))) {
		const char *value = strsep(&line, " ");

		if (line && pinfold_text_starts(line, "refs/"))
			set(reader, line, value);
	}
}

static void read_loose(const struct reader *reader, const char *path)
{
	char *text __free = pinfold_text_ends(path, ".lock") ? NULL :
							       read_file(reader, path, PATH_MAX);

	if (!text)
		return;
	text[strcspn(text, "\r\n")] = '\0';
	set(reader, path + strlen(reader->git_dir) + 1, text);
}

static void read_folder(const struct reader *reader, const char *folder)
{
	struct pinfold_strv entries __strv = {};

	if (strlen(folder) < PATH_MAX)
		pinfold_tree_list(&reader->account->tree, folder, &entries);
	pinfold_strv_for_each(entry, &entries) {
		read_loose(reader, entry);
		read_folder(reader, entry);
	}
}

json_t *pinfold_ref_table_read(struct pinfold_account *account, const char *git_dir,
			       enum pinfold_side side)
{
	const struct reader reader = { account, git_dir, side, pinfold_must(json_object()) };
	char *head __free = pinfold_path_join(git_dir, "HEAD");
	char *refs __free = pinfold_path_join(git_dir, "refs");

	read_packed(&reader);
	read_loose(&reader, head);
	read_folder(&reader, refs);
	for (size_t i = 0; side == PINFOLD_SIDE_KEPT && i < account->count; i++)
		if (pinfold_path_within(account->changes[i].path, refs))
			read_loose(&reader, account->changes[i].path);
	pinfold_tree_leave(&account->tree);
	return reader.refs;
}
