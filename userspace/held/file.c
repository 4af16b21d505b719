// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/file.h"

#include <limits.h>
#include <sha2.h>

#include "git/object_format.h"
#include "kernel/questions.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/places.h"

void pinfold_held_file_clear(struct pinfold_held_file *file)
{
	free(file->content.data);
	*file = (struct pinfold_held_file){};
}

struct pinfold_held_file pinfold_held_file_copy(const struct pinfold_held_file *file)
{
	struct pinfold_held_file copy = *file;

	if (file->mode)
		copy.content.data = memcpy(pinfold_alloc(file->content.size + 1, 1),
					   file->content.data, file->content.size);
	return copy;
}

int pinfold_held_file_open(struct pinfold_tree *tree, const char *path)
{
	const char *name;
	int folder = pinfold_tree_enter(tree, path, PINFOLD_TREE_SEARCH, &name);
	int handle __close = folder < 0 ? -1 :
					  openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	int saved = errno;
	struct stat status;

	pinfold_tree_leave(tree);
	errno = saved;
	if (handle < 0 || fstat(handle, &status))
		return -1;
	errno = ENOENT;
	return S_ISREG(status.st_mode) || S_ISLNK(status.st_mode) ? pinfold_take_fd(&handle) : -1;
}

static char *read_content(int handle, mode_t mode, size_t *size)
{
	char *path __free = pinfold_format("/proc/self/fd/%d", handle);
	char text[PATH_MAX], *data;
	ssize_t length;

	if (S_ISLNK(mode)) {
		length = readlinkat(handle, "", text, sizeof(text));
		*size = length;
		return length < 0 ? NULL : pinfold_strndup(text, length);
	}
	if (mode & 0400 || chmod(path, mode | 0400))
		return pinfold_file_read(AT_FDCWD, path, PINFOLD_HELD_BYTES_MAX, size);
	data = pinfold_file_read(AT_FDCWD, path, PINFOLD_HELD_BYTES_MAX, size);
	chmod(path, mode);
	return data;
}

int pinfold_held_file_read(struct pinfold_held_file *file, int handle, struct pinfold_error *err)
{
	struct pinfold_content content = {};
	struct stat status;

	pinfold_held_file_clear(file);
	if (handle < 0)
		return 0;
	if (!fstat(handle, &status))
		content.data = read_content(handle, status.st_mode, &content.size);
	if (!content.data && errno == EFBIG)
		return pinfold_error_code(err, EFBIG, "a file can be held only up to %d MiB",
					  PINFOLD_HELD_BYTES_MAX >> 20);
	if (!content.data)
		return pinfold_error_errno(err, "can't read it");
	*file = (struct pinfold_held_file){ status.st_mode, pinfold_time_of(status.st_mtim),
					    content };
	return 0;
}

int pinfold_held_file_load(struct pinfold_held_file *file, struct pinfold_tree *tree,
			   const char *path, struct pinfold_error *err)
{
	int handle __close = pinfold_held_file_open(tree, path);

	if (handle < 0 && errno != ENOENT)
		return pinfold_error_errno(err, "can't open it");
	return pinfold_held_file_read(file, handle, err);
}

/* Enters the folder of @path, which a label may have removed along with the file. */
static int enter_or_make(struct pinfold_tree *tree, const char *path, const char **name)
{
	int folder = pinfold_tree_enter(tree, path, PINFOLD_TREE_CHANGE, name);
	char *parent __free = NULL;

	if (folder >= 0 || errno != ENOENT)
		return folder;
	parent = pinfold_path_parent(path);
	folder = enter_or_make(tree, parent, name);
	if (folder < 0 || mkdirat(folder, *name, 0777))
		return -1;
	return pinfold_tree_enter(tree, path, PINFOLD_TREE_CHANGE, name);
}

static int make_copy(const struct pinfold_held_file *file, int folder, const char *name,
		     const struct pinfold_holder *holder, struct pinfold_error *err)
{
	const struct timespec times[] = {
		{ .tv_nsec = UTIME_OMIT },
		{ file->mtime / PINFOLD_NS_PER_SECOND, file->mtime % PINFOLD_NS_PER_SECOND },
	};
	int fd __close = -1;

	if (S_ISREG(file->mode))
		fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	else if (!symlinkat(file->content.data, folder, name))
		fd = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd >= 0 && holder && pinfold_kernel_hold(holder->kernel, holder->label_id, fd, err))
		return -1;
	if (fd < 0 ||
	    (S_ISREG(file->mode) &&
	     (pinfold_fd_write(fd, file->content.data, file->content.size) ||
	      fchmod(fd, file->mode & ACCESSPERMS) ||
	      futimens(fd, file->mtime > 0 ? times : NULL) || (!holder && fdatasync(fd)))))
		return pinfold_error_errno(err, "can't write it");
	return 0;
}

static int replace(const struct pinfold_held_file *file, struct pinfold_tree *tree,
		   const char *path, const struct pinfold_holder *holder, struct pinfold_error *err)
{
	char *copy __free = pinfold_format(PINFOLD_COPY_PREFIX "%08x%08x", arc4random(),
					   arc4random());
	const char *name;
	int folder = enter_or_make(tree, path, &name);

	if (folder < 0)
		return pinfold_error_errno(err, "can't reach its folder");
	if (!make_copy(file, folder, copy, holder, err)) {
		unlinkat(folder, name, AT_REMOVEDIR);
		if (!renameat(folder, copy, folder, name))
			return 0;
		pinfold_error_errno(err, "can't rename its copy");
	}
	unlinkat(folder, copy, 0);
	return -1;
}

static int remove_file(struct pinfold_tree *tree, const char *path, struct pinfold_error *err)
{
	const char *name;
	int folder = pinfold_tree_enter(tree, path, PINFOLD_TREE_CHANGE, &name);

	if ((folder < 0 || unlinkat(folder, name, 0)) && errno != ENOENT && errno != EISDIR)
		return pinfold_error_errno(err, "can't remove it");
	return 0;
}

int pinfold_held_file_put(const struct pinfold_held_file *file, struct pinfold_tree *tree,
			  const char *path, const struct pinfold_holder *holder,
			  struct pinfold_error *err)
{
	int failed = file->mode ? replace(file, tree, path, holder, err) :
				  remove_file(tree, path, err);

	pinfold_tree_leave(tree);
	return failed;
}

void pinfold_held_file_sync(struct pinfold_tree *tree, const char *path)
{
	char *parent __free = pinfold_path_parent(path);
	int file __close = pinfold_tree_open(tree, path, 0);
	int folder __close = tree->folder < 0 ? -1 :
						openat(tree->folder, ".", O_RDONLY | O_CLOEXEC);

	if (file >= 0)
		fdatasync(file);
	if (folder >= 0)
		fsync(folder);
	pinfold_tree_leave(tree);
	/* Then it is the folder's removal that must be on the disk. */
	if (folder < 0 && parent[1])
		pinfold_held_file_sync(tree, parent);
}

bool pinfold_held_file_equal(const struct pinfold_held_file *a, const struct pinfold_held_file *b)
{
	if (!a->mode || !b->mode)
		return a->mode == b->mode;
	return pinfold_git_mode(a->mode) == pinfold_git_mode(b->mode) &&
	       a->content.size == b->content.size &&
	       !memcmp(a->content.data, b->content.data, a->content.size);
}

char *pinfold_held_file_digest(const struct pinfold_held_file *file)
{
	char id[PINFOLD_GIT_ID_SIZE];

	if (!file->mode)
		return pinfold_strdup("none");
	pinfold_object_name("blob", &file->content, true, id);
	return pinfold_format("%o-%s", pinfold_git_mode(file->mode), id);
}

static void add_ids(char *data, size_t size, struct pinfold_strv *ids)
{
	char id[PINFOLD_GIT_ID_SIZE];

	for (int sha256 = 0; sha256 < 2; sha256++) {
		pinfold_object_name("blob", &(struct pinfold_content){ data, size }, sha256, id);
		pinfold_strv_add(ids, id);
	}
}

/* Only if every line ends in CR LF. A CR on chosen lines could change what a script means. */
static void add_ids_with_lf(const struct pinfold_content *content, struct pinfold_strv *ids)
{
	struct pinfold_buffer text __buffer = {};
	const char *line = content->data, *end;

	for (; (end = strchr(line, '\n')); line = end + 1) {
		if (end == line || end[-1] != '\r')
			return;
		pinfold_buffer_add(&text, line, end - 1 - line);
		pinfold_buffer_puts(&text, "\n");
	}
	pinfold_buffer_add(&text, line, content->data + content->size - line);
	add_ids(text.data, text.length, ids);
}

static void add_ids_of_lfs_pointer(const struct pinfold_content *content, struct pinfold_strv *ids)
{
	char hash[SHA256_DIGEST_STRING_LENGTH];
	char *pointer __free = pinfold_format(
		"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %zu\n",
		SHA256Data((const uint8_t *)content->data, content->size, hash), content->size);

	add_ids(pointer, strlen(pointer), ids);
}

void pinfold_held_file_ids(const struct pinfold_held_file *file, struct pinfold_strv *ids)
{
	if (file->mode)
		add_ids(file->content.data, file->content.size, ids);
	if (S_ISREG(file->mode)) {
		add_ids_with_lf(&file->content, ids);
		add_ids_of_lfs_pointer(&file->content, ids);
	}
}
