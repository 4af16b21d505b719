// SPDX-License-Identifier: GPL-2.0-only
#include "loader/state.h"

#include <sys/stat.h>

#include "loader/freezer.h"
#include "loader/watch.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/places.h"

#define STATE_DIR      PINFOLD_RUN_DIR "/labels"
#define USER_STATE_MAX (256 << 20)
#define FIELDS	       "{sI, ss, ss, sI, sI, sI, si, si, sI, so, sO, sO}"

/* A call that began under one policy may be recorded after the next few have come. */
#define GENERATIONS_KEPT 4

/* Parsed rulebooks are large, and few labels are being refused things at any one time. */
static struct cached {
	const struct pinfold_label *label;
	uint32_t generation;
	struct pinfold_rulebook book;
} cache[8];

static char *rulebook_path(const struct pinfold_label *label, uint32_t generation)
{
	return pinfold_format(STATE_DIR "/%s/rulebook.%u", label->key, generation);
}

static int save(struct pinfold_label *label, const char *path, const char *text,
		struct pinfold_error *err)
{
	char *folder __free = pinfold_format(STATE_DIR "/%s", label->key);
	size_t size = strlen(text), total = size;
	struct stat old = {};

	pinfold_label_for_each(other, label->daemon)
		total += other->owner == label->owner ? other->state_size : 0;
	if (total > USER_STATE_MAX)
		return pinfold_error_code(err, EDQUOT, "your labels' policies take up over %d MiB",
					  USER_STATE_MAX >> 20);
	stat(path, &old);
	if ((mkdir(folder, 0700) && errno != EEXIST) ||
	    pinfold_file_replace(AT_FDCWD, path, 0600, text, size))
		return pinfold_error_errno(err, "can't write %s", path);
	label->state_size += size - old.st_size;
	return 0;
}

int pinfold_state_save(struct pinfold_label *label, struct pinfold_error *err)
{
	char *path __free = pinfold_format(STATE_DIR "/%s/label", label->key);
	json_t *secrets = pinfold_json_from_strv(&label->secrets);
	json_auto_t *state = NULL;
	char *text __free = NULL;

	state = json_pack(FIELDS, "owner", (json_int_t)label->owner, "name", label->name, "cgroup",
			  label->cgroup.path, "cgroup_id", label->cgroup.id, "memory",
			  label->limits.memory, "pids", label->limits.pids, "command",
			  label->command.pid, "supervisor", label->supervisor.pid, "started",
			  label->started, "secrets", secrets, "about", label->about, "detections",
			  label->detections);
	if (label->stopped)
		json_object_set_new(state, "stopped",
				    json_pack("{sb}", "frozen", label->stays_frozen));
	text = pinfold_must(json_dumps(state, JSON_COMPACT));
	return save(label, path, text, err);
}

int pinfold_state_save_rulebook(struct pinfold_label *label, uint32_t generation, const char *text,
				struct pinfold_error *err)
{
	char *path __free = rulebook_path(label, generation);

	label->oldest_rulebook = label->oldest_rulebook ?: generation;
	return save(label, path, text, err);
}

const struct pinfold_rulebook *pinfold_state_rulebook(const struct pinfold_label *label,
						      uint32_t generation)
{
	static size_t next;
	json_auto_t *json = NULL;
	char *path __free = NULL;
	struct pinfold_error err;
	struct cached *slot;

	for (slot = cache; slot < cache + ARRAY_SIZE(cache); slot++)
		if (slot->label == label && slot->generation == generation)
			return slot->book.count ? &slot->book : NULL;

	slot = &cache[next++ % ARRAY_SIZE(cache)];
	pinfold_rulebook_release(&slot->book);
	*slot = (struct cached){ .label = label, .generation = generation };
	path = rulebook_path(label, generation);
	json = json_load_file(path, 0, NULL);
	if (json && !pinfold_rulebook_from_json(&slot->book, json, &err))
		return &slot->book;
	pinfold_warn("%s: %s", path, json ? err.text : "missing, or not JSON");
	pinfold_rulebook_release(&slot->book);
	slot->book = (struct pinfold_rulebook){};
	return NULL;
}

void pinfold_state_trim(struct pinfold_label *label, uint32_t generation)
{
	while (label->oldest_rulebook + GENERATIONS_KEPT < generation) {
		char *path __free = rulebook_path(label, label->oldest_rulebook++);
		struct stat status;

		if (!stat(path, &status) && !unlink(path))
			label->state_size -= status.st_size;
	}
}

static void remove_folder(const char *key)
{
	char *path __free = pinfold_format(STATE_DIR "/%s", key);
	DIR *folder __closedir = opendir(path);
	struct dirent *file;

	while (folder && (file = readdir(folder)))
		unlinkat(dirfd(folder), file->d_name, 0);
	rmdir(path);
}

void pinfold_state_remove(struct pinfold_label *label)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache); i++)
		if (cache[i].label == label)
			cache[i].label = NULL;
	remove_folder(label->key);
}

static void measure(struct pinfold_label *label)
{
	char *path __free = pinfold_format(STATE_DIR "/%s", label->key);
	DIR *folder __closedir = opendir(path);
	struct dirent *file;
	struct stat status;
	uint32_t generation;

	label->oldest_rulebook = UINT32_MAX - GENERATIONS_KEPT;
	while (folder && (file = readdir(folder))) {
		if (!fstatat(dirfd(folder), file->d_name, &status, 0) && S_ISREG(status.st_mode))
			label->state_size += status.st_size;
		if (sscanf(file->d_name, "rulebook.%u", &generation) == 1 &&
		    generation < label->oldest_rulebook)
			label->oldest_rulebook = generation;
	}
}

/* Whoever has the command's number outside its cgroup is another process. */
static void find_command(struct pinfold_label *label, pid_t pid)
{
	char *cgroup __free = NULL;

	label->command = pinfold_process_open(pid);
	cgroup = pinfold_process_cgroup(&label->command);
	if (!cgroup || !pinfold_cgroup_holds(&label->cgroup, cgroup))
		pinfold_closep(&label->command.pidfd);
}

static void restore(struct pinfold_daemon *daemon, const struct pinfold_label_info *info)
{
	char *path __free = pinfold_format(STATE_DIR "/%s/label", info->name);
	json_auto_t *state = json_load_file(path, 0, NULL);
	json_int_t owner, cgroup_id, memory, pids, started;
	json_t *secrets, *secret, *about, *detections, *stopped;
	struct pinfold_label *label;
	const char *name, *cgroup;
	int command, supervisor;
	size_t i;

	if (json_unpack(state, FIELDS, "owner", &owner, "name", &name, "cgroup", &cgroup,
			"cgroup_id", &cgroup_id, "memory", &memory, "pids", &pids, "command",
			&command, "supervisor", &supervisor, "started", &started, "secrets",
			&secrets, "about", &about, "detections", &detections))
		return;
	label = pinfold_label_new(daemon, owner, name);
	label->id = info->id;
	label->cgroup = (struct pinfold_cgroup){ pinfold_strdup(cgroup), cgroup_id };
	label->limits = (struct pinfold_cgroup_limits){ memory, pids };
	label->supervisor.pid = supervisor;
	label->started = started;
	label->about = about;
	label->detections = detections;
	json_array_foreach(secrets, i, secret)
		pinfold_strv_add(&label->secrets, json_string_value(secret) ?: "");
	if (command)
		find_command(label, command);
	if (pinfold_label_is_supervised(label))
		label->supervisor = pinfold_process_open(supervisor);
	measure(label);
	stopped = json_object_get(state, "stopped");
	label->stopped = stopped;
	label->stays_frozen = json_is_true(json_object_get(stopped, "frozen"));
	if (stopped)
		pinfold_freezer_restore(label);
	pinfold_watch_resume(label);
	pinfold_label_watch(label);
}

static int by_id(const void *a, const void *b)
{
	const struct pinfold_label_info *left = a, *right = b;

	return (left->id > right->id) - (left->id < right->id);
}

int pinfold_state_restore(struct pinfold_daemon *daemon, struct pinfold_error *err)
{
	struct pinfold_label_info *infos __free = NULL;
	struct pinfold_strv keys __strv = {};
	DIR *folders __closedir = NULL;
	struct dirent *folder;
	size_t count;

	if (mkdir(STATE_DIR, 0700) && errno != EEXIST)
		return pinfold_error_errno(err, "can't make " STATE_DIR);
	if (pinfold_kernel_list(daemon->kernel, &infos, &count, err))
		return -1;
	if (count)
		qsort(infos, count, sizeof(*infos), by_id);
	for (size_t i = 0; i < count; i++) {
		restore(daemon, &infos[i]);
		pinfold_strv_add(&keys, infos[i].name);
	}

	folders = opendir(STATE_DIR);
	while (folders && (folder = readdir(folders)))
		if (*folder->d_name != '.' && !pinfold_strv_contains(&keys, folder->d_name))
			remove_folder(folder->d_name);
	pinfold_cgroup_unmake(NULL);
	return 0;
}
