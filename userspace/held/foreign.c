// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/foreign.h"

#include "git/repository.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"

/* Its entries each end in a NUL, and begin with "+" to add a key or "-" to take it out again. */
#define LIST "foreign"
#define LIST_BYTES_MAX (256 << 20)

int pinfold_foreign_init(struct pinfold_foreign *foreign, const struct pinfold_held_store *store,
			 const char *git_dir)
{
	struct statx status = {};

	*foreign = (struct pinfold_foreign){};
	if (statx(AT_FDCWD, git_dir, 0, STATX_INO | STATX_BTIME, &status))
		return -1;
	foreign->folder = pinfold_format("%s/repositories/%llu-%lld.%u", store->path,
					 status.stx_ino, status.stx_btime.tv_sec,
					 status.stx_btime.tv_nsec);
	foreign->set = pinfold_must(json_object());
	return 0;
}

static void apply(struct pinfold_foreign *foreign, char sign, const char *key)
{
	if (sign == '+')
		json_object_set_new_nocheck(foreign->set, key, json_true());
	else if (sign == '-')
		json_object_del(foreign->set, key);
}

int pinfold_foreign_load(struct pinfold_foreign *foreign)
{
	char *path __free = pinfold_path_join(foreign->folder, LIST);
	size_t size = 0;
	char *entries __free = pinfold_file_read(AT_FDCWD, path, LIST_BYTES_MAX, &size);

	for (size_t at = 0; at < size; at += strlen(entries + at) + 1)
		apply(foreign, entries[at], entries + at + 1);
	return entries || errno == ENOENT ? 0 : -1;
}

void pinfold_foreign_clear(struct pinfold_foreign *foreign)
{
	free(foreign->folder);
	json_decref(foreign->set);
	pinfold_buffer_clear(&foreign->unsaved);
}

static char *key_of(const char *id, const char *name)
{
	return pinfold_format("%s%s%s", id, name ? " " : "", name ?: "");
}

bool pinfold_foreign_has(const struct pinfold_foreign *foreign, const char *id, const char *name)
{
	char *key __free = key_of(id, name);

	return json_object_get(foreign->set, key);
}

static void change(struct pinfold_foreign *foreign, char sign, const char *id, const char *name)
{
	char *key __free = key_of(id, name);

	if (!!json_object_get(foreign->set, key) == (sign == '+'))
		return;
	apply(foreign, sign, key);
	pinfold_buffer_add(&foreign->unsaved, &sign, 1);
	pinfold_buffer_add_word(&foreign->unsaved, key);
}

void pinfold_foreign_add(struct pinfold_foreign *foreign, const char *id, const char *name)
{
	change(foreign, '+', id, name);
}

void pinfold_foreign_trust(struct pinfold_foreign *foreign, const struct pinfold_held_file *file,
			   const char *name)
{
	struct pinfold_strv ids __strv = {};

	if (json_object_size(foreign->set))
		pinfold_held_file_ids(file, &ids);
	pinfold_strv_for_each(id, &ids)
		change(foreign, '-', id, name);
}

int pinfold_foreign_save(struct pinfold_foreign *foreign, struct pinfold_error *err)
{
	char *path __free = pinfold_path_join(foreign->folder, LIST);
	int fd __close = -1;

	if (!foreign->unsaved.length)
		return 0;
	if (!pinfold_path_make_parents(path))
		fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	/* The first NUL ends any entry that a crash has cut short. */
	if (fd < 0 || pinfold_fd_write(fd, "", 1) ||
	    pinfold_fd_write(fd, foreign->unsaved.data, foreign->unsaved.length) || fsync(fd))
		return pinfold_error_errno(err, "can't write %s", path);
	foreign->unsaved.length = 0;
	return 0;
}

void pinfold_foreign_trust_path(const struct pinfold_held_store *store,
				const struct pinfold_held_file *file, const char *path,
				const char *project)
{
	struct pinfold_foreign foreign __cleanup(pinfold_foreign_clear) = {};
	struct pinfold_repository repository __repository = {};
	int root __close = open("/", O_PATH | O_CLOEXEC);

	pinfold_repository_find(&repository, root, project);
	if (!repository.top || pinfold_foreign_init(&foreign, store, repository.common_dir))
		return;
	pinfold_foreign_load(&foreign);
	pinfold_foreign_trust(&foreign, file, pinfold_path_within(path, repository.top) + 1);
	pinfold_foreign_save(&foreign, &(struct pinfold_error){});
}
