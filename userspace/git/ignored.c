// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/ignored.h"

#include "git/batch.h"
#include "git/plumbing.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define FILE_MAX (1 << 20)

static char *read_text(int root, const char *folder, const char *name)
{
	char *path __free = pinfold_path_join(folder, name);
	int fd __close = pinfold_path_open_file(root, path);

	return fd < 0 ? NULL : pinfold_fd_read(fd, FILE_MAX, NULL);
}

static void read_config(int root, const char *folder, const char *name,
			struct pinfold_strv *entries)
{
	char *text __free = read_text(root, folder, name);

	if (text && strcasestr(text, "excludesfile"))
		pinfold_git_parse_config(text, strlen(text), entries);
}

/* Git runs without the user's settings here, so it has to be told of the user's list. */
static char *find_user_list(const struct pinfold_repository *repository,
			    const struct pinfold_facts *facts, int root)
{
	const char *home = pinfold_facts_get(facts, PINFOLD_FACT_HOME) ?: "/";
	char *config __free = pinfold_path_join(home,
						pinfold_facts_get(facts, PINFOLD_FACT_XDG_CONFIG) ?:
							".config");
	struct pinfold_strv entries __strv = {};
	const char *list;

	read_config(root, config, "git/config", &entries);
	read_config(root, home, ".gitconfig", &entries);
	read_config(root, repository->common_dir, "config", &entries);
	list = pinfold_git_config_value(&entries, "core.excludesfile");
	if (!list)
		return pinfold_path_join(config, "git/ignore");
	return pinfold_text_starts(list, "~/") ? pinfold_path_join(home, list + 2) :
						 pinfold_strdup(list);
}

enum pinfold_ignored *pinfold_ignored_ask(const struct pinfold_repository *repository,
					  const struct pinfold_facts *facts, int root,
					  const struct pinfold_strv *names)
{
	enum pinfold_ignored *results = pinfold_alloc(names->count + 1, sizeof(*results));
	char *list __free = names->count ? find_user_list(repository, facts, root) : NULL;
	char *setting __free = pinfold_format("core.excludesFile=%s", list ?: "");
	/* clang-format off */
	const char *const args[] = {
		"-C", repository->top, "--work-tree=.", "--no-literal-pathspecs", "-c", setting,
		"check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching", NULL,
	};
	/* clang-format on */
	struct pinfold_buffer questions __buffer = {}, answers __buffer = {};
	size_t at = 0;

	/* check-ignore refuses literal pathspecs. After "./", a colon is no magic. */
	pinfold_strv_for_each(name, names) {
		pinfold_buffer_puts(&questions, "./");
		pinfold_buffer_add_word(&questions, name);
	}
	if (!names->count || pinfold_git_batch(repository->git_dir, args, &questions, &answers))
		return results;
	for (size_t i = 0; i < names->count; i++) {
		const char *source = pinfold_git_batch_next(&answers, &at, '\0');
		const char *line = pinfold_git_batch_next(&answers, &at, '\0');
		const char *pattern = pinfold_git_batch_next(&answers, &at, '\0');

		if (!pinfold_git_batch_next(&answers, &at, '\0'))
			break;
		if (*line && *pattern != '!')
			results[i] = pinfold_text_ends(source, "info/exclude") ?
					     PINFOLD_IGNORED_BY_EXCLUDE :
					     PINFOLD_IGNORED_BY_LIST;
	}
	return results;
}

bool pinfold_ignored_has_excludes(const struct pinfold_repository *repository, int root)
{
	char *text __free = read_text(root, repository->common_dir, "info/exclude");

	if (!text)
		return errno == EFBIG;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (*line && *line != '#')
			return true;
	return false;
}
