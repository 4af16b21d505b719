// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/objects.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "util/alloc.h"

void pinfold_objects_add(struct pinfold_objects *objects, enum pinfold_object_kind kind, int fd,
			 const char *path)
{
	*pinfold_append(objects->items, objects->count) = (struct pinfold_object){
		.kind = kind,
		.fd = fd,
		.path = path ? pinfold_strdup(path) : NULL,
	};
}

static bool same_file(int a, int b)
{
	struct stat first, second;

	return !fstat(a, &first) && !fstat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static struct pinfold_object *find(const struct pinfold_objects *objects,
				   enum pinfold_object_kind kind, int fd)
{
	for (size_t i = 0; i < objects->count; i++)
		if (objects->items[i].kind == kind && same_file(objects->items[i].fd, fd))
			return &objects->items[i];
	return NULL;
}

const char *pinfold_objects_find(const struct pinfold_objects *objects,
				 enum pinfold_object_kind kind, int fd)
{
	const struct pinfold_object *object = find(objects, kind, fd);

	return object ? object->path : NULL;
}

int pinfold_objects_add_streams(struct pinfold_objects *objects, struct pinfold_error *err)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int access = fcntl(fd, F_GETFL) & O_ACCMODE;
		struct pinfold_object *stream;
		struct stat st;

		if (fstat(fd, &st) || !(S_ISREG(st.st_mode) || S_ISFIFO(st.st_mode) || isatty(fd)))
			continue;

		if (!find(objects, PINFOLD_OBJECT_STREAM, fd)) {
			int copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

			if (copy < 0)
				return pinfold_error_errno(err, "can't pass on descriptor %d", fd);
			pinfold_objects_add(objects, PINFOLD_OBJECT_STREAM, copy, NULL);
		}
		stream = find(objects, PINFOLD_OBJECT_STREAM, fd);
		if (access != O_WRONLY)
			stream->rights |= PINFOLD_RIGHT_READ;
		if (access != O_RDONLY)
			stream->rights |= PINFOLD_RIGHT_WRITE;
	}
	return 0;
}

void pinfold_objects_clear(struct pinfold_objects *objects)
{
	for (size_t i = 0; i < objects->count; i++) {
		close(objects->items[i].fd);
		free(objects->items[i].path);
	}
	free(objects->items);
	*objects = (struct pinfold_objects){};
}
