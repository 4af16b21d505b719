// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <ftw.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "control/client.h"
#include "detect/read.h"
#include "site/setup.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/paths.h"
#include "util/text.h"

#define PROCS_MAX (64 << 20)

static bool has_other_root(pid_t pid)
{
	char *root __free = pinfold_format("/proc/%d/root", pid);
	struct stat ours, theirs;

	return !stat("/", &ours) && !stat(root, &theirs) &&
	       (ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
}

/* For nftw(), which stops with the first process that has a root of its own. */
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

/* A container has its own paths. A slice may hold some, but is still judged by the host's. */
static pid_t find_container(const char *cgroup)
{
	int pid = pinfold_text_ends(cgroup, ".slice") ? 0 :
							nftw(cgroup, find_contained, 16, FTW_PHYS);

	return pid > 0 ? pid : 0;
}

static int load(struct pinfold_setup_request *request, const char *cgroup, const char *name,
		struct pinfold_error *err)
{
	struct pinfold_control_launch launch = { .name = name, .stem = basename(cgroup) };
	struct pinfold_setup setup __setup = {};
	json_auto_t *rulebook = NULL;
	json_auto_t *about = NULL;
	struct pinfold_control_label label;
	int result;

	request->inside = find_container(cgroup);
	if (pinfold_setup_prepare(&setup, request, err) || pinfold_setup_compile(&setup, NULL, err))
		return -1;
	launch.about = about = pinfold_setup_about(&setup);
	if (pinfold_detections_read(about, NULL, err))
		return -1;
	launch.policy.contents = pinfold_setup_contents(&setup);
	launch.policy.rulebook = rulebook = pinfold_rulebook_to_json(&setup.book);
	launch.policy.limits.memory = setup.policy.memory_limit;
	launch.policy.limits.pids = setup.policy.pids_limit;

	/* Named after its cgroup where it can be, a service keeps one name across restarts. */
	if (!name && !pinfold_label_name_check(launch.stem, err))
		launch.name = launch.stem;
	result = pinfold_control_load(&launch, cgroup, &label, err);
	if (result && !name && err->code == EEXIST) {
		launch.name = NULL;
		result = pinfold_control_load(&launch, cgroup, &label, err);
	}
	if (!result)
		puts(label.name);
	return result;
}

int pinfold_cmd_load(int argc, char **argv)
{
	static const struct option options[] = { { "policy", required_argument, NULL, 'p' },
						 { "cgroup", required_argument, NULL, 'c' },
						 { "user", required_argument, NULL, 'u' },
						 { "workspace", required_argument, NULL, 'w' },
						 { "mode", required_argument, NULL, 'm' },
						 { "name", required_argument, NULL, 'n' },
						 {} };
	struct pinfold_strv policies __strv = {};
	struct pinfold_setup_request request = { .purpose = PINFOLD_PURPOSE_LOAD,
						 .policies = &policies };
	const char *directory = NULL, *name = NULL;
	char *cgroup __free = NULL;
	struct pinfold_error err;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 'p':
			pinfold_strv_add(&policies, optarg);
			break;
		case 'c':
			directory = optarg;
			break;
		case 'u':
			request.user = optarg;
			break;
		case 'w':
			request.workspace = optarg;
			break;
		case 'm':
			request.mode = optarg;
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
	else if (!load(&request, cgroup, name, &err))
		return EXIT_SUCCESS;
	return pinfold_error_print(&err);
}
