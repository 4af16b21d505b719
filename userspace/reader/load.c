// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/load.h"

#include <string.h>
#include <sys/stat.h>

#include "reader/limits.h"
#include "reader/merge.h"
#include "rules/nearest_word.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

struct gatherer {
	struct pinfold_sources *sources;
	struct pinfold_policy_dirs dirs;
	struct pinfold_error *err;
	struct pinfold_source *open[PINFOLD_POLICY_DEPTH_MAX]; /* each extends the next */
	size_t depth;
	bool floor;
};

static int add_policy(struct gatherer *gatherer, const char *name,
		      const struct pinfold_source *from, const char *origin);

static bool is_file(const struct pinfold_source *source, const char *real_path)
{
	return pinfold_strv_contains(&source->policy.files, real_path);
}

static bool is_open(const struct gatherer *gatherer, const char *real_path)
{
	for (size_t i = 0; i < gatherer->depth; i++)
		if (is_file(gatherer->open[i], real_path))
			return true;
	return false;
}

/* Puts @origin, if there is one, before the error. */
static int locate(struct pinfold_error *err, const char *origin)
{
	return origin ? pinfold_error_set(err, "%s: %s", origin, err->text) : -1;
}

static int add_extended(struct gatherer *gatherer, struct pinfold_source *source)
{
	int result = 0;

	source->floor = gatherer->floor;
	gatherer->open[gatherer->depth++] = source;
	for (size_t i = 0; !result && i < source->extends.count; i++)
		result = add_policy(gatherer, source->extends.items[i].name, source,
				    source->extends.items[i].value);
	gatherer->depth--;
	return result;
}

static int read_file(struct pinfold_source *source, const char *origin, struct pinfold_error *err)
{
	char *text __free = NULL;
	int fd __close = -1;
	struct stat status;
	size_t size;

	/* Opening a pipe blocks, so only the command line may name one. */
	if (origin && !stat(source->path, &status) && S_ISFIFO(status.st_mode))
		return pinfold_error_set(err, "%s: %s is a pipe, which can't be extended", origin,
					 source->path);

	fd = open(source->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd >= 0)
		text = pinfold_fd_read(fd, PINFOLD_POLICY_BYTES_MAX, &size);
	if (text)
		return pinfold_source_read(source, text, size, err);
	if (errno == EFBIG)
		pinfold_error_set(err, "%s: the file is too large: the limit is 1 MiB",
				  source->path);
	else
		pinfold_error_errno(err, "can't read the policy %s", source->path);
	return locate(err, origin);
}

int pinfold_policy_read_alone(struct pinfold_policy *policy, const struct pinfold_policy_dirs *dirs,
			      const char *name, struct pinfold_error *err)
{
	struct pinfold_source source __cleanup(pinfold_source_release) = {};
	struct pinfold_strv paths __strv = {};

	pinfold_policy_find(dirs, name, &paths);
	source.name = pinfold_strdup(name);
	source.path = pinfold_strdup(paths.count ? paths.items[0] : name);
	if (read_file(&source, NULL, err))
		return -1;
	*policy = pinfold_policy_copy(&source.policy);
	policy->description = policy->description ?: pinfold_strdup(source.path);
	return 0;
}

char *pinfold_policy_describe(const struct pinfold_policy_dirs *dirs, const char *name)
{
	struct pinfold_policy policy __cleanup(pinfold_policy_release) = {};
	struct pinfold_error err;

	return pinfold_strdup(pinfold_policy_read_alone(&policy, dirs, name, &err) ?
				      err.text :
				      policy.description);
}

/* A shipped policy's parts lie in a folder named after it, and take the policy's name. */
static void identify(struct pinfold_source *source, const char *presets)
{
	const char *within = presets ? pinfold_path_within(source->path, presets) : NULL;
	const char *file = basename((const char *)source->path);

	source->shipped = within && *within && !strstr(within, "/..");
	if (source->shipped && file != within + 1)
		source->name = pinfold_strndup(within + 1, strcspn(within + 1, "/"));
	else
		source->name = pinfold_policy_name_of(file);
}

static int add_file(struct gatherer *gatherer, const char *path, const char *origin)
{
	struct pinfold_sources *sources = gatherer->sources;
	char *real_path __free = realpath(path, NULL);
	struct pinfold_source *source;
	int result;

	if (real_path && is_open(gatherer, real_path))
		return pinfold_error_set(gatherer->err, "%s: a cycle: %s extends itself", origin,
					 path);
	if (gatherer->depth == PINFOLD_POLICY_DEPTH_MAX)
		return pinfold_error_set(gatherer->err, "%s: extends is nested more than %d deep",
					 origin, PINFOLD_POLICY_DEPTH_MAX);
	for (size_t i = 0; real_path && i < sources->count; i++)
		if (is_file(sources->at[i], real_path))
			return gatherer->floor && !sources->at[i]->floor ?
				       add_extended(gatherer, sources->at[i]) :
				       0;
	if (sources->count + gatherer->depth >= PINFOLD_POLICY_FILES_MAX) {
		pinfold_error_set(gatherer->err, "a policy is made of at most %d files",
				  PINFOLD_POLICY_FILES_MAX);
		return locate(gatherer->err, origin);
	}

	source = pinfold_alloc(1, sizeof(*source));
	source->path = pinfold_strdup(path);
	identify(source, gatherer->dirs.presets);
	/* A pipe has no real path, and so no file to protect. */
	if (real_path)
		pinfold_strv_add(&source->policy.files, real_path);
	result = read_file(source, origin, gatherer->err) ?: add_extended(gatherer, source);
	*pinfold_append(sources->at, sources->count) = source;
	return result;
}

static int refuse_name(struct gatherer *gatherer, const char *name, const char *origin)
{
	struct pinfold_nearest nearest = { .typed = name };
	struct pinfold_strv names __strv = {};

	pinfold_policy_list(&gatherer->dirs, &names);
	for (size_t i = 0; i < names.count; i++)
		pinfold_nearest_offer(&nearest, names.items[i]);
	if (!strcmp(name, "base"))
		pinfold_error_set(
			gatherer->err,
			"base.yaml is missing from %s: run 'sudo make install', or install the package again",
			gatherer->dirs.presets ?: "the presets");
	else if (pinfold_nearest_is_close(&nearest))
		pinfold_error_set(gatherer->err, "no policy is named '%.80s'; did you mean '%s'?",
				  name, nearest.word);
	else
		pinfold_error_set(
			gatherer->err,
			"no policy is named '%.80s'; 'pinfold presets' lists them, and a file is written ./%.80s",
			name, name);
	return locate(gatherer->err, origin);
}

/* A relative path in "extends" starts at the folder of the file that has it. */
static char *extended_path(const char *name, const struct pinfold_source *from)
{
	if (from && pinfold_text_starts(name, "~/") && getenv("HOME"))
		return pinfold_format("%s%s", getenv("HOME"), name + 1);
	if (!from || *name == '/')
		return pinfold_strdup(name);
	return pinfold_format("%.*s%s", (int)(basename(from->path) - from->path), from->path, name);
}

static int add_policy(struct gatherer *gatherer, const char *name,
		      const struct pinfold_source *from, const char *origin)
{
	struct pinfold_strv paths __strv = {};

	if (pinfold_policy_is_file(name))
		pinfold_strv_take(&paths, extended_path(name, from));
	else
		pinfold_policy_find(&gatherer->dirs, name, &paths);
	if (!paths.count)
		return refuse_name(gatherer, name, origin);
	for (size_t i = 0; i < paths.count; i++) {
		char *real_path __free = i ? realpath(paths.items[i], NULL) : NULL;

		/* A user's claude.yaml that extends claude means the preset. */
		if (real_path && is_open(gatherer, real_path))
			continue;
		if (add_file(gatherer, paths.items[i], origin))
			return -1;
	}
	return 0;
}

static int add_floor(struct gatherer *gatherer)
{
	const char *folder = gatherer->dirs.admin;
	struct pinfold_strv paths __strv = {};

	if (pinfold_policy_find_all(folder, &paths))
		return pinfold_error_errno(gatherer->err,
					   "can't read the administrator's floor in %s", folder);
	gatherer->floor = true;
	for (size_t i = 0; i < paths.count; i++)
		if (add_file(gatherer, paths.items[i], NULL))
			return -1;
	gatherer->floor = false;
	return 0;
}

/* Finds and reads base, the floor, @names, and all that they extend. */
static int gather(struct pinfold_sources *sources, const struct pinfold_policy_dirs *dirs,
		  const struct pinfold_strv *names, struct pinfold_error *err)
{
	struct gatherer gatherer = { .sources = sources,
				     .dirs.presets = dirs->presets,
				     .err = err };

	/* The folders are added one at a time, so that no user's file becomes part of the floor. */
	if (add_policy(&gatherer, "base", NULL, NULL))
		return -1;
	gatherer.dirs.admin = dirs->admin;
	if (dirs->admin && add_floor(&gatherer))
		return -1;
	gatherer.dirs.user = dirs->user;
	if (add_policy(&gatherer, "base", NULL, NULL))
		return -1;
	for (size_t i = 0; names && i < names->count; i++)
		if (add_policy(&gatherer, names->items[i], NULL, NULL))
			return -1;
	return 0;
}

static void release_sources(struct pinfold_sources *sources)
{
	for (size_t i = 0; i < sources->count; i++) {
		pinfold_source_release(sources->at[i]);
		free(sources->at[i]);
	}
	free(sources->at);
}

int pinfold_policy_load(struct pinfold_policy *policy, const struct pinfold_policy_dirs *dirs,
			const struct pinfold_strv *sources, const char *mode,
			struct pinfold_error *err)
{
	struct pinfold_sources files __cleanup(release_sources) = {};

	if (!gather(&files, dirs, sources, err) &&
	    !pinfold_sources_merge(&files, mode, policy, err))
		return 0;
	pinfold_policy_release(policy);
	return -1;
}
