// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/load.h"

#include <getopt.h>
#include <ftw.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "control/client.h"
#include "detect/read.h"
#include "reader/folders.h"
#include "survey/setup.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/places.h"
#include "util/text.h"

#define PROCS_MAX (64 << 20)

static bool has_other_root(pid_t pid)
{
	char *root __free = pinfold_format("/proc/%d/root", pid);
	struct stat ours, theirs;

	return !stat("/", &ours) && !stat(root, &theirs) &&
	       (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
}

/* An nftw() callback. It ends the walk with the first pid that has another root folder. */
static int find_contained(const char *path, const struct stat *status __maybe_unused, int type,
			  struct FTW *place)
{
	char *procs __free = NULL;
	char *rest;

	if (type != FTW_F || strcmp(path + place->base, "cgroup.procs"))
		return 0;
	rest = procs = pinfold_file_read(AT_FDCWD, path, PROCS_MAX, NULL);
	for (const char *line; (line = strsep(&rest, "\n"));)
		if (atoi(line) > 0 && has_other_root(atoi(line)))
			return atoi(line);
	return 0;
}

/*
 * If @cgroup is a container, returns one of its processes, by whose view paths are resolved.
 * A slice may hold containers, but it uses the host's paths.
 */
static pid_t find_container(const char *cgroup)
{
	int pid = pinfold_text_ends(cgroup, ".slice") ? 0 :
							nftw(cgroup, find_contained, 16, FTW_PHYS);

	return pid > 0 ? pid : 0;
}

/* What a reload needs besides the workspace. Paths are absolute, as it may run anywhere. */
static json_t *describe_options(const struct pinfold_setup_options *options)
{
	json_t *policies = json_array();

	pinfold_strv_for_each(policy, options->policies) {
		char *path __free = pinfold_policy_is_file(policy) ? pinfold_path_absolute(policy) :
								     NULL;

		json_array_append_new(policies, pinfold_text_json(path ?: policy));
	}
	return json_pack("{so ss* ss* sb}", "policies", policies, "user", options->user, "mode",
			 options->mode, "container", options->inside);
}

static int compile(struct pinfold_setup *setup, const struct pinfold_setup_options *options,
		   struct pinfold_control_policy *policy, struct pinfold_error *err)
{
	if (pinfold_setup_prepare(setup, options, err) || pinfold_setup_compile(setup, NULL, err))
		return -1;
	*policy = pinfold_generation_for_loader(&setup->generation);
	return 0;
}

int pinfold_load_again(const char *name, json_t *status, struct pinfold_error *err)
{
	json_auto_t *change = json_pack("{ss}", "target", "reload");
	struct pinfold_strv policies __strv = {};
	struct pinfold_setup_options options = { .purpose = PINFOLD_PURPOSE_LOAD,
						 .policies = &policies };
	struct pinfold_control_policy policy __control_policy = {};
	struct pinfold_setup setup __setup = {};
	json_t *sources, *source;
	const char *cgroup;
	int container;
	size_t i;

	if (json_unpack(status, "{ss s{s?s s{so s?s s?s sb}}}", "cgroup", &cgroup, "about",
			"workspace", &options.workspace, "load", "policies", &sources, "user",
			&options.user, "mode", &options.mode, "container", &container))
		return pinfold_error_set(err, "%s was not made by this 'pinfold load'", name);
	json_array_foreach(sources, i, source)
		pinfold_strv_add(&policies, json_string_value(source) ?: "");

	/* Only if it was a container when loaded: a later chroot must not move the rules. */
	options.inside = container ? find_container(cgroup) : 0;
	if (container && !options.inside)
		return pinfold_error_set(err, "the container of %s isn't running", name);
	if (pinfold_generation_check_rereadable(&policies, err) ||
	    compile(&setup, &options, &policy, err))
		return -1;
	return pinfold_control_update(name, &policy, change, err);
}

static int load(struct pinfold_setup_options *options, const char *cgroup, const char *name,
		struct pinfold_error *err)
{
	struct pinfold_control_policy policy __control_policy = {};
	struct pinfold_control_launch launch = {
		.name = name,
		.stem = basename(cgroup),
		.policy = &policy,
	};
	struct pinfold_setup setup __setup = {};
	json_auto_t *about = NULL;
	struct pinfold_control_label label;
	int result;

	options->inside = find_container(cgroup);
	if (compile(&setup, options, &policy, err))
		return -1;
	launch.about = about = pinfold_setup_about(&setup);
	json_object_set_new(about, "load", describe_options(options));
	if (pinfold_detections_read(about, NULL, err))
		return -1;

	/* Prefer the cgroup's name, so that a service keeps one name across restarts. */
	if (!name && !pinfold_label_name_check(launch.stem, err))
		launch.name = launch.stem;
	result = pinfold_control_load(&launch, cgroup, &label, err);
	if (result && !name && err->code == EEXIST) {
		launch.name = NULL;
		result = pinfold_control_load(&launch, cgroup, &label, err);
	}
	if (result)
		return -1;
	puts(label.name);
	pinfold_warn("a loaded label keeps no versions, so its changes can't be undone");
	return 0;
}

int pinfold_cmd_load(int argc, char **argv)
{
	static const struct option flags[] = { { "policy", required_argument, NULL, 'p' },
					       { "cgroup", required_argument, NULL, 'c' },
					       { "user", required_argument, NULL, 'u' },
					       { "workspace", required_argument, NULL, 'w' },
					       { "mode", required_argument, NULL, 'm' },
					       { "name", required_argument, NULL, 'n' },
					       {} };
	struct pinfold_strv policies __strv = {};
	struct pinfold_setup_options options = { .purpose = PINFOLD_PURPOSE_LOAD,
						 .policies = &policies };
	const char *directory = NULL, *name = NULL;
	char *cgroup __free = NULL;
	struct pinfold_error err;
	int option;

	while ((option = getopt_long(argc, argv, "", flags, NULL)) != -1) {
		switch (option) {
		case 'p':
			pinfold_strv_add(&policies, optarg);
			break;
		case 'c':
			directory = optarg;
			break;
		case 'u':
			options.user = optarg;
			break;
		case 'w':
			options.workspace = optarg;
			break;
		case 'm':
			options.mode = optarg;
			break;
		case 'n':
			name = optarg;
			break;
		default:
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
		}
	}
	if (optind < argc || !directory)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);

	cgroup = realpath(directory, NULL);
	if (geteuid())
		pinfold_error_set(&err, "only root can load a policy");
	else if (!cgroup)
		pinfold_error_errno(&err, "can't find the cgroup %s", directory);
	else if (!pinfold_text_starts(cgroup, PINFOLD_CGROUP_ROOT "/"))
		pinfold_error_set(&err, "%s is not a cgroup beneath " PINFOLD_CGROUP_ROOT, cgroup);
	else if (!load(&options, cgroup, name, &err))
		return EXIT_SUCCESS;
	return pinfold_error_print(&err);
}
