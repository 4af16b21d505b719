// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/refs.h"

#include "git/commits.h"
#include "summary/ref_table.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

/* The length of the hash that @text begins with, or 0. Nothing else may reach git as a tip. */
static size_t hash_length(const char *text)
{
	size_t length = text ? strspn(text, PINFOLD_DIGITS "abcdef") : 0;

	return length == 40 || length == 64 ? length : 0;
}

static void set_tip(json_t *tips, const char *name, const char *text)
{
	if (hash_length(text))
		json_object_set_new_nocheck(tips, name, json_stringn(text, hash_length(text)));
}

/* Each line of the stash's log is "OLD NEW ...", and the newest is the last. */
static void add_stashes(json_t *tips, char *text)
{
	struct pinfold_strv hashes __strv = {};

	for (char *line; (line = strsep(&text, "\n"));)
		if (hash_length(line) && line[hash_length(line)] == ' ')
			pinfold_strv_add(&hashes, line + hash_length(line) + 1);
	for (size_t i = 0; i < hashes.count; i++) {
		char *name __free = pinfold_format(PINFOLD_REFS_STASH "%zu}", i);

		set_tip(tips, name, hashes.items[hashes.count - 1 - i]);
	}
}

static void read_launch_refs(struct pinfold_refs *refs, struct pinfold_account *account)
{
	json_auto_t *table = pinfold_ref_table_read(account, refs->common_dir, PINFOLD_AT_LAUNCH);
	const char *name;
	json_t *value;

	json_object_foreach(table, name, value)
		set_tip(refs->tips[PINFOLD_AT_LAUNCH], name, json_string_value(value));
}

struct pinfold_refs *pinfold_refs_read(struct pinfold_account *account, const char *common_dir)
{
	struct pinfold_refs *refs = pinfold_alloc(1, sizeof(*refs));

	refs->common_dir = pinfold_strdup(common_dir);
	refs->launched = account->launched / PINFOLD_NS_PER_SECOND;
	for (int moment = 0; moment < PINFOLD_MOMENTS; moment++)
		refs->tips[moment] = pinfold_must(json_object());
	refs->unreadable = pinfold_commits_list_refs(common_dir, refs->tips[PINFOLD_AT_END]);
	read_launch_refs(refs, account);
	for (int moment = 0; moment < PINFOLD_MOMENTS; moment++) {
		char *log __free = pinfold_state_read(account, moment, common_dir,
						      "logs/refs/stash");
		char *head __free = pinfold_state_read(account, moment, common_dir, "HEAD");

		add_stashes(refs->tips[moment], log);
		set_tip(refs->tips[moment], "HEAD", head);
	}
	return refs;
}

void pinfold_refs_free(struct pinfold_refs *refs)
{
	for (int moment = 0; moment < PINFOLD_MOMENTS; moment++)
		json_decref(refs->tips[moment]);
	json_decref(refs->made);
	json_decref(refs->committed);
	free(refs->common_dir);
	free(refs);
}

char *pinfold_refs_head(const struct pinfold_refs *refs, struct pinfold_account *account,
			enum pinfold_moment moment, const char *git_dir)
{
	char *head __free = pinfold_state_read(account, moment, git_dir, "HEAD");
	const char *hash = head;

	if (head && pinfold_ref_target(head)) {
		head[strcspn(head, "\n")] = '\0';
		hash = pinfold_json_string(refs->tips[moment], pinfold_ref_target(head));
	}
	return hash_length(hash) ? pinfold_strndup(hash, hash_length(hash)) : NULL;
}

static json_t *made_commits(struct pinfold_refs *refs)
{
	if (!refs->made)
		refs->made = pinfold_commits_made(refs->common_dir, refs->tips[PINFOLD_AT_LAUNCH],
						  refs->tips[PINFOLD_AT_END], refs->launched);
	return refs->made;
}

bool pinfold_refs_made(struct pinfold_refs *refs, const char *hash)
{
	return json_object_get(made_commits(refs), hash);
}

bool pinfold_refs_committed(struct pinfold_refs *refs, const char *name)
{
	if (!refs->committed)
		refs->committed = pinfold_commits_files(refs->common_dir, made_commits(refs));
	return json_object_get(refs->committed, name);
}
