// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/logged_rules.h"

#include <sys/stat.h>

#include "audit/start.h"
#include "reader/load.h"
#include "survey/survey.h"
#include "util/alloc.h"
#include "util/path.h"

static bool goes_by_name(const struct pinfold_policy_dirs *dirs, const char *file)
{
	char *folder __free = pinfold_path_parent(file);

	return pinfold_path_within(file, dirs->presets) || pinfold_path_within(file, dirs->admin) ||
	       !strcmp(folder, dirs->user);
}

static void find_policies(struct pinfold_logged_rules *logged,
			  const struct pinfold_policy_dirs *dirs, const json_t *start)
{
	struct stat status;
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(start, "policies"), i, item) {
		const char *name = json_string_value(item) ?: "base";

		if (strcmp(name, "base") && pinfold_policy_exists(dirs, name))
			pinfold_strv_add(&logged->names, name);
	}
	json_array_foreach(json_object_get(start, "policy_files"), i, item) {
		const char *file = json_string_value(item) ?: "";

		/* When reading another user's log, don't load that user's policy files. */
		if (*file == '/' && !goes_by_name(dirs, file) && !stat(file, &status) &&
		    S_ISREG(status.st_mode) && (!status.st_uid || status.st_uid == getuid()))
			pinfold_strv_add(&logged->files, file);
	}
}

int pinfold_logged_rules_load(struct pinfold_logged_rules *logged, const json_t *start,
			      struct pinfold_error *err)
{
	struct pinfold_policy policy __cleanup(pinfold_policy_release) = {};
	char *user_dir __free = pinfold_caller_user_dir(err);
	const struct pinfold_policy_dirs dirs = { PINFOLD_PRESET_DIR, PINFOLD_ADMIN_DIR, user_dir };
	struct pinfold_strv sources __strv = {};

	if (!user_dir)
		return -1;
	pinfold_start_facts(start, &logged->facts);
	find_policies(logged, &dirs, start);
	pinfold_strv_add_all(&sources, &logged->names);
	pinfold_strv_add_all(&sources, &logged->files);
	/* A policy may be half edited, or truncated by `pinfold learn >FILE`. */
	if (pinfold_policy_load(&policy, &dirs, &sources, NULL, err)) {
		pinfold_warn("going by the base policy alone: %s", err->text);
		if (pinfold_policy_load(&policy, &dirs, NULL, NULL, err))
			return -1;
	}
	return pinfold_policy_resolve(&policy, &logged->facts, &logged->book, err);
}

void pinfold_logged_rules_release(struct pinfold_logged_rules *logged)
{
	pinfold_facts_release(&logged->facts);
	pinfold_rulebook_release(&logged->book);
	pinfold_strv_clear(&logged->names);
	pinfold_strv_clear(&logged->files);
	*logged = (struct pinfold_logged_rules){};
}

char *pinfold_logged_rules_shorten(const struct pinfold_logged_rules *logged, const char *path)
{
	const char *workspace = pinfold_facts_get(&logged->facts, PINFOLD_FACT_WORKSPACE);
	const char *home = pinfold_facts_get(&logged->facts, PINFOLD_FACT_HOME);
	const char *rest = workspace ? pinfold_path_within(path, workspace) : NULL;

	/* A workspace file whose name begins with "~" must not look like a path in the home. */
	if (rest)
		return *rest && rest[1] != '~' ? pinfold_strdup(rest + 1) :
						 pinfold_format(".%s", rest);
	rest = home && home[1] ? pinfold_path_within(path, home) : NULL;
	return rest ? pinfold_format("~%s", rest) : pinfold_strdup(path);
}
