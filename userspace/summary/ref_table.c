// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/ref_table.h"

#include <limits.h>

#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define SYMBOLIC "ref: "

struct reader {
	struct pinfold_account *account;
	const char *git_dir;
	enum pinfold_moment moment;
	json_t *refs;
};

const char *pinfold_ref_target(const char *value)
{
	return pinfold_text_starts(value, SYMBOLIC) ? value + strlen(SYMBOLIC) : NULL;
}

static char *read_file(const struct reader *reader, const char *name)
{
	return pinfold_state_read(reader->account, reader->moment, reader->git_dir, name);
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
	char *text __free = read_file(reader, "packed-refs");
	char *rest = text, *line;

	while ((line = strsep(&rest, "\n"))) {
		const char *value = strsep(&line, " ");

		if (line && pinfold_text_starts(line, "refs/"))
			set(reader, line, value);
	}
}

static void read_loose(const struct reader *reader, const char *path)
{
	const char *name = path + strlen(reader->git_dir) + 1;
	char *text __free = pinfold_text_ends(name, ".lock") ? NULL : read_file(reader, name);

	if (!text)
		return;
	text[strcspn(text, "\r\n")] = '\0';
	set(reader, name, text);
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
			       enum pinfold_moment moment)
{
	const struct reader reader = { account, git_dir, moment, pinfold_must(json_object()) };
	char *head __free = pinfold_path_join(git_dir, "HEAD");
	char *refs __free = pinfold_path_join(git_dir, "refs");

	read_packed(&reader);
	read_loose(&reader, head);
	read_folder(&reader, refs);
	for (size_t i = 0; moment == PINFOLD_AT_LAUNCH && i < account->count; i++)
		if (pinfold_path_within(account->changes[i].path, refs))
			read_loose(&reader, account->changes[i].path);
	pinfold_tree_leave(&account->tree);
	return reader.refs;
}
