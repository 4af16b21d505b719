// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/journal.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "util/clock.h"
#include "util/file.h"
#include "versions/digest.h"

#define NAME "journal"
#define MAGIC "pinfoldv"
#define FORMAT_VERSION 1

struct header {
	char magic[8];
	uint64_t version;
	uint64_t bytes;
};

_Static_assert(sizeof(struct pinfold_note) == 96, "the size of a note is part of the format");

struct pinfold_version pinfold_note_version(const struct pinfold_note *note)
{
	return (struct pinfold_version){
		.status = note->status,
		.text = S_ISLNK(note->status.mode) ? (char *)pinfold_note_text(note) : NULL,
	};
}

/*
 * A process's lock, which no child that it forks inherits. It would also end if the process closed
 * another descriptor of the journal, so no process opens one twice.
 */
static int lock(int fd)
{
	return fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK });
}

bool pinfold_journal_is_locked(const struct pinfold_journal *journal)
{
	struct flock holder = { .l_type = F_WRLCK };

	return !fcntl(journal->fd, F_GETLK, &holder) && holder.l_type != F_UNLCK;
}

int pinfold_journal_create(struct pinfold_journal *journal, int run)
{
	const struct header header = { MAGIC, FORMAT_VERSION, 0 };

	journal->fd = openat(run, NAME, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (journal->fd < 0 || lock(journal->fd) ||
	    pinfold_fd_write(journal->fd, &header, sizeof(header))) {
		pinfold_closep(&journal->fd);
		return -1;
	}
	journal->size = sizeof(header);
	return 0;
}

static uint32_t sum_of(const struct pinfold_note *note)
{
	return pinfold_digest_of_bytes(&note->size, note->size - sizeof(note->sum));
}

static bool is_whole(const struct pinfold_note *note, size_t room)
{
	return room >= sizeof(*note) && note->size <= room && !(note->size % 8) &&
	       sizeof(*note) + note->path_length + note->text_length + 2ULL <= note->size &&
	       note->sum == sum_of(note) && note->path[0] == '/' &&
	       !note->path[note->path_length] && !pinfold_note_text(note)[note->text_length];
}

const struct pinfold_note *pinfold_journal_next(const struct pinfold_journal *journal,
						const struct pinfold_note *note)
{
	size_t at = note ? (size_t)((const char *)note - journal->mapped) + note->size :
			   sizeof(struct header);

	return at < MIN(journal->size, journal->mapped_size) ?
		       (const void *)(journal->mapped + at) :
		       NULL;
}

static int map(struct pinfold_journal *journal, enum pinfold_journal_use use)
{
	struct stat status;
	void *mapped;

	if (fstat(journal->fd, &status))
		return -1;
	mapped = mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, journal->fd, 0);
	if (mapped == MAP_FAILED)
		return -1;
	journal->mapped = mapped;
	journal->mapped_size = status.st_size;
	for (journal->size = sizeof(struct header);;) {
		const struct pinfold_note *note = mapped + journal->size;

		if (!is_whole(note, journal->mapped_size - journal->size))
			break;
		journal->size += note->size;
		if (use == PINFOLD_JOURNAL_HEADER)
			break;
	}
	if (use != PINFOLD_JOURNAL_APPEND || journal->size == journal->mapped_size)
		return 0;
	/* Whole notes may lie beyond a damaged one, and a new note must not join up with them. */
	journal->mapped_size = journal->size;
	return ftruncate(journal->fd, journal->size);
}

int pinfold_journal_open(struct pinfold_journal *journal, int run, enum pinfold_journal_use use,
			 struct pinfold_error *err)
{
	bool appends = use == PINFOLD_JOURNAL_APPEND;
	struct header header;

	journal->fd = openat(run, NAME, (appends ? O_RDWR : O_RDONLY) | O_CLOEXEC);
	if (journal->fd < 0)
		return pinfold_error_errno(err, "can't open its journal");
	if (appends && lock(journal->fd))
		return pinfold_error_code(err, EWOULDBLOCK,
					  "another pinfold is using its versions");
	if (read(journal->fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.magic, MAGIC, sizeof(header.magic)))
		return pinfold_error_set(err, "its journal is damaged");
	if (header.version != FORMAT_VERSION)
		return pinfold_error_code(err, ENOTSUP, "a newer Pinfold kept its versions");
	journal->bytes = header.bytes;
	if (map(journal, use))
		return pinfold_error_errno(err, "can't read its journal");
	if (!pinfold_journal_next(journal, NULL))
		return pinfold_error_set(err, "its journal is damaged");
	return 0;
}

void pinfold_journal_close(struct pinfold_journal *journal)
{
	if (journal->mapped)
		munmap((void *)journal->mapped, journal->mapped_size);
	pinfold_closep(&journal->fd);
	pinfold_buffer_clear(&journal->unwritten);
	*journal = (struct pinfold_journal)PINFOLD_JOURNAL_INIT;
}

static void add(struct pinfold_journal *journal, enum pinfold_note_kind kind, unsigned int flags,
		const char *path, const struct pinfold_version *version, uint64_t time)
{
	const char *text = version && version->text ? version->text : "";
	size_t path_length = strlen(path), text_length = strlen(text);
	size_t size = roundup(sizeof(struct pinfold_note) + path_length + text_length + 2, 8);
	struct pinfold_note *note = (void *)pinfold_buffer_reserve(&journal->unwritten, size);

	memset(note, 0, size);
	note->size = size;
	note->time = time;
	note->kind = kind;
	note->flags = flags;
	note->path_length = path_length;
	note->text_length = text_length;
	if (version)
		note->status = version->status;
	memcpy(note->path, path, path_length);
	memcpy(note->path + path_length + 1, text, text_length);
	note->sum = sum_of(note);
	journal->unwritten.length += size;
}

void pinfold_journal_add(struct pinfold_journal *journal, enum pinfold_note_kind kind,
			 unsigned int flags, const char *path,
			 const struct pinfold_version *version)
{
	add(journal, kind, flags, path, version, pinfold_clock_wall_ns());
}

void pinfold_journal_add_past(struct pinfold_journal *journal, enum pinfold_note_kind kind,
			      unsigned int flags, const char *path, uint64_t time)
{
	add(journal, kind, flags, path, NULL, time);
}

/* After a failure, the next try writes the same bytes to the same place. */
int pinfold_journal_write(struct pinfold_journal *journal)
{
	struct pinfold_buffer *notes = &journal->unwritten;

	for (size_t done = 0; done < notes->length;) {
		ssize_t put = pwrite(journal->fd, notes->data + done, notes->length - done,
				     journal->size + done);

		if (put < 0)
			return -1;
		done += put;
	}
	journal->size += notes->length;
	notes->length = 0;
	return 0;
}

void pinfold_journal_set_bytes(struct pinfold_journal *journal, uint64_t bytes)
{
	/* After a failure, the store only judges its size by the earlier figure. */
	if (bytes != journal->bytes &&
	    pwrite(journal->fd, &bytes, sizeof(bytes), offsetof(struct header, bytes)) > 0)
		journal->bytes = bytes;
}
