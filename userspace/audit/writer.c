// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/writer.h"

#include <endian.h>
#include <jansson.h>
#include <libgen.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>

#include "audit/files.h"
#include "audit/lines.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"

#define TAIL_BYTES 4096

void pinfold_writer_init(struct pinfold_writer *writer, const char *folder, uid_t owner,
			 const char *label_name)
{
	*writer = (struct pinfold_writer){
		.path = pinfold_format("%s/%s" PINFOLD_LOG_SUFFIX, folder, label_name),
		.owner = owner,
		.fd = -1,
	};
}

void pinfold_writer_clear(struct pinfold_writer *writer)
{
	pinfold_closep(&writer->fd);
	free(pinfold_take(writer->path));
}

int pinfold_writer_make_way(const struct pinfold_writer *writer, struct pinfold_error *err)
{
	struct pinfold_segments segments __segments = pinfold_segments_list(writer->path);
	int stem = strlen(writer->path) - strlen(PINFOLD_LOG_SUFFIX);
	char *aside __free = NULL;
	struct timespec now;
	struct tm parts;
	char date[32];

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(date, sizeof(date), "%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &parts));
	aside = pinfold_format("%.*s+%s.%06ldZ" PINFOLD_LOG_SUFFIX, stem, writer->path, date,
			       now.tv_nsec / 1000);
	if (rename(writer->path, aside) && errno != ENOENT)
		return pinfold_error_errno(err, "can't set %s aside", writer->path);
	while (segments.count--) {
		unsigned long number = segments.numbers[segments.count];
		char *from __free = pinfold_segment_path(writer->path, number);
		char *to __free = pinfold_segment_path(aside, number);

		if (rename(from, to))
			return pinfold_error_errno(err, "can't set %s aside", from);
	}
	return 0;
}

/* An ACL lets the owner read what only the recorder can change; a group might have other members. */
static int share(const char *path, uid_t owner, int permissions)
{
	struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[5];
	} acl = {
		{ htole32(POSIX_ACL_XATTR_VERSION) },
		{
			{ htole16(ACL_USER_OBJ), htole16(permissions | ACL_WRITE), 0 },
			{ htole16(ACL_USER), htole16(permissions), htole32(owner) },
			{ htole16(ACL_GROUP_OBJ), 0, 0 },
			{ htole16(ACL_MASK), htole16(permissions), 0 },
			{ htole16(ACL_OTHER), 0, 0 },
		},
	};

	if (!owner || owner == geteuid())
		return 0;
	return lsetxattr(path, "system.posix_acl_access", &acl, sizeof(acl), 0);
}

static int create(const struct pinfold_writer *writer)
{
	char *copy __free = pinfold_strdup(writer->path);
	const char *folder = dirname(copy);
	int fd __close = -1;

	if (share(folder, writer->owner, ACL_READ | ACL_EXECUTE))
		return -1;
	fd = open(writer->path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	return fd < 0 || share(writer->path, writer->owner, ACL_READ) ? -1 : pinfold_take_fd(&fd);
}

/* Notes the last record in @path from @from on, if any. Returns the end of its last whole line. */
static off_t read_from(struct pinfold_writer *writer, const char *path, off_t from)
{
	struct pinfold_lines lines __cleanup(pinfold_lines_clear) = {};
	FILE *file __fclose = fopen(path, "re");
	int more;

	if (!file || fseeko(file, from, SEEK_SET))
		return -1;
	pinfold_lines_start(&lines, pinfold_take(file), from);
	while ((more = pinfold_lines_next(&lines)) > 0) {
		json_auto_t *record = json_loads(lines.text, 0, NULL);

		if (!json_object_get(record, "seq"))
			continue;
		writer->begun = true;
		writer->seq = pinfold_json_integer(record, "seq");
		writer->ended = !strcmp(pinfold_json_string(record, "op"), "end");
	}
	return more ?: lines.offset;
}

/* Likewise for the whole file, of which it reads no more than it must. */
static off_t read_tail(struct pinfold_writer *writer, const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -1;
	for (off_t length = TAIL_BYTES; status.st_size; length *= 2) {
		off_t end = read_from(writer, path, MAX(status.st_size - length, 0));

		if (end < 0 || writer->begun || length >= status.st_size)
			return end;
	}
	return 0;
}

static int read_rotated_tail(struct pinfold_writer *writer)
{
	struct pinfold_segments segments __segments = pinfold_segments_list(writer->path);
	char *path __free = NULL;

	if (!segments.count)
		return 0;
	path = pinfold_segment_path(writer->path, segments.numbers[segments.count - 1]);
	return read_tail(writer, path) < 0 ? -1 : 0;
}

int pinfold_writer_open(struct pinfold_writer *writer, struct pinfold_error *err)
{
	int fd __close = -1;

	if (writer->fd >= 0)
		return 0;
	writer->begun = writer->ended = false;
	writer->seq = 0;
	fd = create(writer);
	if (fd < 0 && errno == EOPNOTSUPP)
		return pinfold_error_code(err, errno, "%s needs a file system with POSIX ACLs",
					  writer->path);
	writer->size = fd < 0 ? -1 : read_tail(writer, writer->path);
	if (writer->size < 0 || ftruncate(fd, writer->size) ||
	    (!writer->begun && read_rotated_tail(writer)))
		return pinfold_error_errno(err, "can't open %s", writer->path);
	writer->fd = pinfold_take_fd(&fd);
	return 0;
}

int pinfold_writer_append(struct pinfold_writer *writer, const struct pinfold_buffer *lines,
			  uint64_t seq, struct pinfold_error *err)
{
	if (pinfold_fd_write(writer->fd, lines->data, lines->length)) {
		pinfold_closep(&writer->fd);
		return pinfold_error_errno(err, "can't write %s", writer->path);
	}
	writer->size += lines->length;
	writer->begun = true;
	writer->seq = seq;
	return 0;
}

int pinfold_writer_rotate(struct pinfold_writer *writer, const struct pinfold_rotation *rotation,
			  struct pinfold_error *err)
{
	struct pinfold_segments segments __segments = {};
	char *path __free = NULL;

	if (writer->size < rotation->file_size)
		return 0;
	segments = pinfold_segments_list(writer->path);
	path = pinfold_segment_path(writer->path,
				    segments.count ? segments.numbers[segments.count - 1] + 1 : 1);
	if (rename(writer->path, path))
		return pinfold_error_errno(err, "can't rotate %s", writer->path);
	pinfold_closep(&writer->fd);
	return pinfold_writer_open(writer, err) ?: 1;
}
