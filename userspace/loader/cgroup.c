// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/cgroup.h"

#include <glob.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/places.h"

#define OWN_ROOT PINFOLD_CGROUP_ROOT "/pinfold"

static bool is_within(const char *path, const char *folder)
{
	return !strncmp(path, folder, strlen(folder)) && strchr("/", path[strlen(folder)]);
}

int pinfold_cgroup_find(struct pinfold_cgroup *cgroup, const char *path, struct pinfold_error *err)
{
	struct statfs system;
	struct stat status;

	if (!is_within(path, PINFOLD_CGROUP_ROOT) || !strcmp(path, PINFOLD_CGROUP_ROOT) ||
	    statfs(path, &system) || system.f_type != CGROUP2_SUPER_MAGIC || stat(path, &status) ||
	    !S_ISDIR(status.st_mode))
		return pinfold_error_code(err, ENOENT, "%s is not a cgroup beneath %s", path,
					  PINFOLD_CGROUP_ROOT);
	*cgroup = (struct pinfold_cgroup){ .path = pinfold_strdup(path), .id = status.st_ino };
	return 0;
}

int pinfold_cgroup_make(struct pinfold_cgroup *cgroup, const char *name, pid_t pid,
			struct pinfold_error *err)
{
	static const char *const controllers[] = { "+memory", "+pids" };
	char *path __free = pinfold_format(OWN_ROOT "/%s", name);
	char *number __free = pinfold_format("%d", pid);

	if ((mkdir(OWN_ROOT, 0755) && errno != EEXIST) || mkdir(path, 0755))
		return pinfold_error_errno(err, "can't make the cgroup %s", path);
	/* A controller that is missing matters only once a limit needs it. */
	for (size_t i = 0; i < ARRAY_SIZE(controllers); i++)
		if (!pinfold_file_set(AT_FDCWD, PINFOLD_CGROUP_ROOT "/cgroup.subtree_control",
				      controllers[i]))
			pinfold_file_set(AT_FDCWD, OWN_ROOT "/cgroup.subtree_control",
					 controllers[i]);
	if (pinfold_cgroup_find(cgroup, path, err))
		return -1;
	return pinfold_cgroup_set(cgroup, "cgroup.procs", number, err);
}

void pinfold_cgroup_unmake(const struct pinfold_cgroup *cgroup)
{
	glob_t found __cleanup(globfree) = {};

	if (!cgroup)
		glob(OWN_ROOT "/*/", 0, NULL, &found);
	else if (is_within(cgroup->path, OWN_ROOT))
		rmdir(cgroup->path);
	for (size_t i = 0; i < found.gl_pathc; i++)
		rmdir(found.gl_pathv[i]);
}

int pinfold_cgroup_open(const struct pinfold_cgroup *cgroup)
{
	int fd __close = open(cgroup->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return -1;
	if (status.st_ino != cgroup->id) {
		errno = ENOENT;
		return -1;
	}
	return pinfold_take_fd(&fd);
}

bool pinfold_cgroup_holds(const struct pinfold_cgroup *cgroup, const char *path)
{
	int fd __close = -1;

	if (!is_within(path, cgroup->path))
		return false;
	fd = pinfold_cgroup_open(cgroup);
	return fd >= 0 || errno != ENOENT;
}

char *pinfold_cgroup_get(const struct pinfold_cgroup *cgroup, const char *file)
{
	int dir __close = pinfold_cgroup_open(cgroup);

	return dir < 0 ? NULL : pinfold_file_read(dir, file, 4096, NULL);
}

int pinfold_cgroup_is(const struct pinfold_cgroup *cgroup, const char *state)
{
	char *events __free = pinfold_cgroup_get(cgroup, "cgroup.events");
	const char *line = events ? strstr(events, state) : NULL;

	if (!events)
		return errno == ENOENT || errno == ENODEV ? 0 : -1;
	return line ? !strncmp(line + strlen(state), " 1", 2) : -1;
}

int pinfold_cgroup_set(const struct pinfold_cgroup *cgroup, const char *file, const char *value,
		       struct pinfold_error *err)
{
	int dir __close = pinfold_cgroup_open(cgroup);

	if (dir < 0 || pinfold_file_set(dir, file, value))
		return pinfold_error_errno(err, "can't write %s to %s/%s", value, cgroup->path,
					   file);
	return 0;
}

static int set_limit(const struct pinfold_cgroup *cgroup, const char *file, uint64_t old,
		     uint64_t limit, struct pinfold_error *err)
{
	char *value __free = pinfold_format("%" PRIu64, limit);

	return limit == old ? 0 : pinfold_cgroup_set(cgroup, file, limit ? value : "max", err);
}

int pinfold_cgroup_limit(const struct pinfold_cgroup *cgroup,
			 const struct pinfold_cgroup_limits *old,
			 const struct pinfold_cgroup_limits *limits, struct pinfold_error *err)
{
	return set_limit(cgroup, "memory.max", old->memory, limits->memory, err) ?:
		       set_limit(cgroup, "pids.max", old->pids, limits->pids, err);
}
