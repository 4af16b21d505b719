/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a repository's objects, and checks each against its name. A label can write any bytes
 * under any object's name, and git doesn't check what it reads.
 */
#ifndef PINFOLD_GIT_OBJECT_READER_H
#define PINFOLD_GIT_OBJECT_READER_H

#include <stdio.h>

#include "guard/change.h"

#define PINFOLD_GIT_ID_SIZE 65 /* the longest name of an object, in hex and with its NUL */

struct pinfold_git_object {
	char id[PINFOLD_GIT_ID_SIZE];
	char type[8];
	struct pinfold_content content;
};

/* Starts out zeroed, but for @git_dir, which is borrowed. */
struct pinfold_object_reader {
	const char *git_dir;
	bool failed; /* git died, stalled or sent too much, so objects may seem to be missing */
	pid_t pid;
	FILE *socket;
	void *cache; /* for tsearch() */
	size_t cached_bytes;
};

/*
 * @name is an object's, or a ref's such as HEAD. Returns NULL if the object is missing or forged.
 * The result lasts until the reader rests.
 */
const struct pinfold_git_object *pinfold_object_read(struct pinfold_object_reader *reader,
						     const char *name);

/* Ends git. The reader can be used again, and keeps its objects unless they are many. */
void pinfold_object_reader_rest(struct pinfold_object_reader *reader);
void pinfold_object_reader_clear(struct pinfold_object_reader *reader);

/* Works out the name that git gives to @content as an object of @type. */
void pinfold_object_name(const char *type, const struct pinfold_content *content, bool sha256,
			 char id[PINFOLD_GIT_ID_SIZE]);

#endif
