// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/state.h"

#include <sys/stat.h>

#include "util/alloc.h"
#include "util/file.h"

#define USER_STATE_MAX (256 << 20)

static char *path_of(const char *key, const char *name)
{
	return pinfold_format(PINFOLD_STATE_DIR "/%s/%s", key, name);
}

int pinfold_state_write(struct pinfold_label *label, const char *name, const char *text,
			struct pinfold_error *err)
{
	char *folder __free = path_of(label->key, ""), *path __free = path_of(label->key, name);
	size_t total = strlen(text);

	pinfold_label_for_each(other)
		total += other->owner == label->owner ? other->state_size : 0;
	/* The loader's own file is small, and a log can't begin without it. */
	if (total > USER_STATE_MAX && strcmp(name, "label"))
		return pinfold_error_code(err, EDQUOT, "your labels' policies take up over %d MiB",
					  USER_STATE_MAX >> 20);
	if ((mkdir(folder, 0700) && errno != EEXIST) ||
	    pinfold_file_replace(AT_FDCWD, path, 0600, text, strlen(text)))
		return pinfold_error_errno(err, "can't write %s", path);
	pinfold_state_trim(label, 0);
	return 0;
}

void pinfold_state_read(const char *key, const char *name, struct pinfold_buffer *out)
{
	char *path __free = path_of(key, name);
	char *text __free = pinfold_file_read(AT_FDCWD, path, PINFOLD_REQUEST_MAX, NULL);

	pinfold_buffer_add_word(out, text ?: "");
}

static json_t *saved_fields(const struct pinfold_label *label)
{
	return json_pack("{sI,ss,ss,sI,sI,sI,si,si,sI,sI,sb,so*}", "owner",
			 (json_int_t)label->owner->uid, "name", label->name, "cgroup",
			 label->cgroup.path, "cgroup_id", label->cgroup.id, "memory",
			 label->limits.memory, "pids", label->limits.pids, "command",
			 label->command.pid, "supervisor", label->supervisor.pid, "started",
			 label->started, "alerted", label->alerted, "fresh", label->fresh,
			 "stopped",
			 label->stopped ? json_pack("{sb}", "frozen", label->stays_frozen) : NULL);
}

static int write_json(struct pinfold_label *label, const char *name, const json_t *json,
		      struct pinfold_error *err)
{
	char *text __free = pinfold_must(json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY));

	return pinfold_state_write(label, name, text, err);
}

int pinfold_state_save(struct pinfold_label *label, struct pinfold_error *err)
{
	json_auto_t *fields = saved_fields(label);

	return write_json(label, "label", fields, err);
}

struct pinfold_label *pinfold_state_load(const char *key)
{
	char *path __free = path_of(key, "label");
	json_auto_t *state = json_load_file(path, 0, NULL);
	json_t *about = json_object_get(state, "about");
	struct pinfold_label *label;
	struct pinfold_error err;
	const char *name, *cgroup;
	json_int_t owner;

	if (json_unpack(state, "{sI,ss,ss}", "owner", &owner, "name", &name, "cgroup", &cgroup))
		return NULL;
	label = pinfold_label_new(pinfold_owner_get(owner), name);
	label->cgroup.path = pinfold_strdup(cgroup);
	label->stopped = !!json_object_get(state, "stopped");
	json_unpack(state, "{sI,sI,sI,si,si,sI,s?I,s?b,s?{sb}}", "cgroup_id", &label->cgroup.id,
		    "memory", &label->limits.memory, "pids", &label->limits.pids, "command",
		    &label->command.pid, "supervisor", &label->supervisor.pid, "started",
		    &label->started, "alerted", &label->alerted, "fresh", &label->fresh, "stopped",
		    "frozen", &label->stays_frozen);
	/* The first release kept the description and the settings among these fields. */
	if (about &&
	    (write_json(label, "about", about, &err) || write_json(label, "settings", state, &err)))
		warnx("%s: %s", key, err.text);
	pinfold_state_trim(label, 0);
	return label;
}

void pinfold_state_trim(struct pinfold_label *label, uint32_t generation)
{
	char *path __free = path_of(label->key, "");
	DIR *folder __closedir = opendir(path);
	struct dirent *file;
	struct stat status;
	uint32_t number;

	label->state_size = 0;
	while (folder && (file = readdir(folder))) {
		if (sscanf(file->d_name, "rulebook.%u", &number) == 1 && number < generation)
			unlinkat(dirfd(folder), file->d_name, 0);
		if (!fstatat(dirfd(folder), file->d_name, &status, 0) && S_ISREG(status.st_mode))
			label->state_size += status.st_size;
	}
}

void pinfold_state_remove(const char *key)
{
	char *path __free = path_of(key, "");
	DIR *folder __closedir = opendir(path);
	struct dirent *file;

	while (folder && (file = readdir(folder)))
		unlinkat(dirfd(folder), file->d_name, 0);
	rmdir(path);
}

json_t *pinfold_state_describe(const struct pinfold_label *label)
{
	json_t *fields = saved_fields(label);
	struct pinfold_label_info info = {};
	struct pinfold_error ignored;

	pinfold_kernel_get(pinfold_loader.kernel, label->id, &info, &ignored);
	json_object_update_new(fields,
			       json_pack("{ss,sI,si,sI,si,sI,sI,sb,sb,sb,sb}", "key", label->key,
					 "id", label->id, "mode", info.mode, "generation",
					 (json_int_t)info.generation, "state", info.state, "events",
					 info.seq, "bytes", info.bytes, "ending", label->ending,
					 "supervised", pinfold_label_is_supervised(label), "frozen",
					 pinfold_cgroup_is(&label->cgroup, "frozen") > 0,
					 "populated",
					 pinfold_cgroup_is(&label->cgroup, "populated")));
	return fields;
}
