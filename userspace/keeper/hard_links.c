// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/hard_links.h"

#include "keeper/unshare.h"
#include "util/path.h"

static void search(struct pinfold_keeper_state *state, const char *path)
{
	struct pinfold_version now __version = {};
	struct pinfold_strv entries __strv = {};

	if (pinfold_tree_look(&state->tree, path, &now) ||
	    !pinfold_scope_keeps(&state->scope, path, S_ISDIR(now.status.mode)))
		return;
	if (S_ISREG(now.status.mode) && now.status.links > 1)
		pinfold_inodes_add_name(&state->inodes, &now.status, path);
	if (S_ISDIR(now.status.mode))
		pinfold_tree_list(&state->tree, path, &entries);
	pinfold_strv_for_each(entry, &entries)
		search(state, entry);
}

/* No file system can list an inode's names. Those that the label adds are noted as it does so. */
static void find_names(struct pinfold_keeper_state *state)
{
	const struct pinfold_rulebook *book = state->scope.book;
	struct pinfold_strv starts __strv = {}, searched __strv = {};
	const char *rest;

	for (size_t i = 0; i < book->count; i++)
		if (pinfold_rule_is_kept(book->rules[i]))
			pinfold_strv_for_each(pattern, &book->rules[i]->paths)
				pinfold_strv_take(&starts, pinfold_glob_split(pattern, &rest));
	pinfold_strv_sort(&starts);
	pinfold_strv_for_each(start, &starts) {
		if (pinfold_path_among(start, &searched))
			continue;
		search(state, start);
		if (pinfold_scope_keeps(&state->scope, start, true))
			pinfold_strv_add(&searched, start);
	}
	state->names_found = true;
}

static bool is_restricted(const struct pinfold_rulebook *book, const char *path)
{
	return pinfold_rulebook_find(book, PINFOLD_RULE_DENY, path) ||
	       pinfold_rulebook_find(book, PINFOLD_RULE_PROTECT, path) ||
	       pinfold_rulebook_find(book, PINFOLD_RULE_GUARD, path);
}

/* @names are those of the file that the label may write, and @status is its own, or all zero if none was. */
static int keep_from_others(struct pinfold_keeper_state *state, uint64_t number,
			    struct pinfold_status status, const struct pinfold_strv *names,
			    bool by_path, struct pinfold_error *why)
{
	const struct pinfold_inode *inode = pinfold_inodes_find(&state->inodes, number);
	struct pinfold_status stored = pinfold_inodes_linked(&state->inodes, number);

	if (!status.mode)
		status = stored;
	if ((inode && inode->was_alone) || status.born > (int64_t)state->launched ||
	    (status.mode && status.links <= names->count + !!stored.mode))
		return 0;
	if (!by_path)
		return pinfold_error_set(
			why, "the file has another name, outside the folders that are kept");
	if (pinfold_unshare(&state->tree, &status, names))
		return pinfold_error_errno(why, "the file has another name, and can't be copied");
	return pinfold_error_code(why, ESTALE,
				  "the file has another name, and its copy wasn't used");
}

int pinfold_hard_links_prepare(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			       const struct pinfold_status *now, struct pinfold_intent intent,
			       struct pinfold_error *why)
{
	bool alters = call->record.detail & (PINFOLD_CHANGE_CONTENT | PINFOLD_CHANGE_MODE);
	struct pinfold_strv names __strv = {}, found __strv = {};
	struct pinfold_status status = now ? *now : (struct pinfold_status){};
	uint64_t number = call->record.inode;

	if (alters && !state->names_found && !(now && now->born > (int64_t)state->launched))
		find_names(state);
	for (const struct pinfold_inode *inode = pinfold_inodes_find(&state->inodes, number); inode;
	     inode = inode->next)
		pinfold_strv_add_all(&names, &inode->names);

	if (now)
		pinfold_strv_add(&found, call->target);
	pinfold_strv_for_each(name, &names) {
		struct pinfold_version other __version = {};

		if (!strcmp(name, call->target) || pinfold_tree_look(&state->tree, name, &other) ||
		    other.status.inode != number)
			continue;
		if (pinfold_paths_prepare(&state->paths, name, &other, intent, &call->paths, why))
			return -1;
		if (!is_restricted(state->scope.book, name))
			pinfold_strv_add_unique(&found, name);
		/* The label can drop a name that isn't kept meanwhile, and bring it back later. */
		if (other.status.links > status.links)
			status = other.status;
	}
	if (!intent.writes)
		return 0;
	return keep_from_others(state, number, status, &found, now, why) ?:
		       pinfold_inodes_detach(&state->inodes, number, why);
}
