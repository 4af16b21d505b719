// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/nested.h"

#include "compiler/predict.h"
#include "git/nested.h"
#include "git/repository.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define EXAMINED_MAX 100000

static bool needs_rule(const struct pinfold_nested *nested, const char *path)
{
	const struct pinfold_held_rules *rules = nested->rules;

	/* The table leaves WRITE off a name that is protected already. */
	return pinfold_predict_rights(rules->dfa, path) & PINFOLD_RIGHT_WRITE &&
	       !pinfold_path_within(path, "/dev") &&
	       !pinfold_path_holds(path, &rules->facts->values[PINFOLD_FACT_WORKSPACE]);
}

static int protect(struct pinfold_nested *nested, const struct pinfold_repository *repository,
		   struct pinfold_error *why)
{
	struct pinfold_strv found __strv = {}, open __strv = {};
	int added;

	if (pinfold_nested_survey(nested->rules->facts, nested->root, repository, &found, why))
		return -1;
	pinfold_strv_for_each(path, &found)
		if (needs_rule(nested, path))
			pinfold_strv_add_unique(&open, path);
	added = pinfold_grants_protect(nested->grants, &open, why);
	return added > 0 ? pinfold_error_code(why, ESTALE, "the rules changed; try again") : added;
}

/* Sets *@final unless @folder has a .git that may yet come to lead to a repository. */
static int examine_one(struct pinfold_nested *nested, const char *folder, bool *final,
		       struct pinfold_error *why)
{
	char *entry __free = pinfold_format("%s/.git", folder);
	struct pinfold_repository repository __repository = {};
	struct stat status;

	/* A new repository's settings and hooks are held until they are known or reviewed. */
	*final = lstat(entry, &status) ||
		 (S_ISDIR(status.st_mode) && pinfold_held_is_new(nested->rules, entry)) ||
		 pinfold_strv_contains(&nested->rules->facts->values[PINFOLD_FACT_REPOSITORY],
				       folder);
	if (*final)
		return 0;
	pinfold_repository_find(&repository, nested->root, folder);
	*final = repository.top && !strcmp(repository.top, folder);
	return *final ? protect(nested, &repository, why) : 0;
}

/* Examines @folder and the kept folders above it. Returns 1 if one must be looked at again. */
static int examine(struct pinfold_nested *nested, const char *folder, struct pinfold_error *why)
{
	char *parent __free = NULL;
	bool final;
	int above;

	if (json_object_get(nested->examined, folder) ||
	    !pinfold_scope_keeps(&(struct pinfold_scope){ nested->rules->dfa, NULL }, folder,
				 true) ||
	    !folder[1])
		return 0;
	parent = pinfold_path_parent(folder);
	above = examine(nested, parent, why);
	if (above < 0 || examine_one(nested, folder, &final, why))
		return -1;
	if (above || !final)
		return 1;
	json_object_set_new_nocheck(nested->examined, folder, json_true());
	return 0;
}

static int examine_around(struct pinfold_nested *nested, const char *path, bool itself,
			  struct pinfold_error *why)
{
	char *folder __free = NULL;

	if (!path || *path != '/')
		return 0;
	folder = itself ? pinfold_strdup(path) : pinfold_path_parent(path);
	return examine(nested, folder, why) < 0 ? -1 : 0;
}

int pinfold_nested_examine(struct pinfold_nested *nested, const struct pinfold_kept_call *call,
			   struct pinfold_error *why)
{
	bool moves_folder = call->source && (call->record.flags & PINFOLD_RECORD_DIRECTORY ||
					     call->record.detail & PINFOLD_CHANGE_EXCHANGE);

	nested->examined = nested->examined ?: pinfold_must(json_object());
	if (examine_around(nested, call->source, moves_folder, why) ||
	    examine_around(nested, call->target, call->record.detail & PINFOLD_CHANGE_EXCHANGE,
			   why))
		return -1;
	if (moves_folder || pinfold_text_ends(call->target, "/.git") ||
	    json_object_size(nested->examined) > EXAMINED_MAX)
		json_object_clear(nested->examined);
	return 0;
}

bool pinfold_nested_has_examined(const struct pinfold_nested *nested, const char *folder)
{
	return json_object_get(nested->examined, folder);
}

void pinfold_nested_clear(struct pinfold_nested *nested)
{
	json_decref(nested->examined);
}
