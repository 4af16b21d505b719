/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A run's journal lists the versions of each path that its label, undo or redo changed. Records
 * are only ever added, and before the change that they describe, but for a burst's new files.
 * Documentation/undo.md has the format.
 */
#ifndef PINFOLD_VERSIONS_JOURNAL_H
#define PINFOLD_VERSIONS_JOURNAL_H

#include "util/buffer.h"
#include "util/error.h"
#include "versions/version.h"

/* These numbers are stored. */
enum pinfold_note_kind {
	PINFOLD_NOTE_WORKSPACE = 1, /* the first, and again as the run ends; text: the command */
	PINFOLD_NOTE_BEFORE, /* the label is about to change the path, which holds this */
	PINFOLD_NOTE_TOUCH, /* likewise, but this version isn't kept */
	PINFOLD_NOTE_AFTER, /* the change has left the path so */
	PINFOLD_NOTE_REPLACED, /* undo or redo is about to replace this */
	PINFOLD_NOTE_RESTORING, /* with this */
	PINFOLD_NOTE_DROPPED, /* the middle versions so far are gone */
	PINFOLD_NOTE_BURST, /* files may be made in this folder, and noted only afterwards */
	PINFOLD_NOTE_BURST_END, /* all of those so far are noted */
};

/* Of BEFORE: the label didn't make this version. Of REPLACED: it is what the run left. */
#define PINFOLD_NOTE_FIRST 0x1
#define PINFOLD_NOTE_OPEN 0x2 /* of AFTER: the file is still open for writing */
#define PINFOLD_NOTE_REDONE 0x4 /* of AFTER: the path holds what the run left, again */
#define PINFOLD_NOTE_WRITES 0x8 /* of BEFORE or TOUCH: the file may be written in place */

/* The path and then the text follow it, each with a NUL, and padding to 8 bytes. */
struct pinfold_note {
	uint32_t sum; /* of the rest of the note */
	uint32_t size;
	uint64_t time;
	uint8_t kind;
	uint8_t flags;
	uint16_t path_length;
	uint32_t text_length;
	struct pinfold_status status;
	char path[];
};

/* Borrows the note's text. */
struct pinfold_version pinfold_note_version(const struct pinfold_note *note);

static inline const char *pinfold_note_text(const struct pinfold_note *note)
{
	return note->path + note->path_length + 1;
}

struct pinfold_journal {
	int fd;
	uint64_t size; /* up to the end of the last whole note */
	uint64_t bytes; /* of the run's content, as the header states it */
	const char *mapped; /* the notes that were there when it was opened */
	size_t mapped_size;
	struct pinfold_buffer unwritten;
};

#define PINFOLD_JOURNAL_INIT { .fd = -1 }

enum pinfold_journal_use {
	PINFOLD_JOURNAL_HEADER, /* reads no notes but the first */
	PINFOLD_JOURNAL_READ,
	PINFOLD_JOURNAL_APPEND, /* holds the lock; EWOULDBLOCK if another process does */
};

/* Makes the journal of the run's folder @run, and holds its lock. Fails with errno set. */
int pinfold_journal_create(struct pinfold_journal *journal, int run);
int pinfold_journal_open(struct pinfold_journal *journal, int run, enum pinfold_journal_use use,
			 struct pinfold_error *err);
void pinfold_journal_close(struct pinfold_journal *journal);

#define __journal __cleanup(pinfold_journal_close)

/* Whether another process holds the lock, as a live run's supervisor does. */
bool pinfold_journal_is_locked(const struct pinfold_journal *journal);

/* The note after @note, or the first if that is NULL. A torn or damaged one ends the journal. */
const struct pinfold_note *pinfold_journal_next(const struct pinfold_journal *journal,
						const struct pinfold_note *note);

/* Queues a note. @version may be NULL. */
void pinfold_journal_add(struct pinfold_journal *journal, enum pinfold_note_kind kind,
			 unsigned int flags, const char *path,
			 const struct pinfold_version *version);
/* The same with no version, for what happened at @time. */
void pinfold_journal_add_past(struct pinfold_journal *journal, enum pinfold_note_kind kind,
			      unsigned int flags, const char *path, uint64_t time);
/* Writes all of the queued notes. If it can't, it fails with errno set, and they stay queued. */
int pinfold_journal_write(struct pinfold_journal *journal);
void pinfold_journal_set_bytes(struct pinfold_journal *journal, uint64_t bytes);

#endif
