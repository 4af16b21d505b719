/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The bytes of a run's kept files. Each lies in a subfolder of the run's, under the number that the
 * journal gives it, either as a hard link to the very inode or as a copy.
 *
 * A number may have no file yet. Its bytes are then in an inode that was only moved, and they
 * are brought into the store before that inode is changed or removed.
 *
 * @run is the folder's descriptor. The functions fail with errno set.
 */
#ifndef PINFOLD_VERSIONS_CONTENTS_H
#define PINFOLD_VERSIONS_CONTENTS_H

#include "versions/version.h"

struct pinfold_content_name {
	char text[48];
};

/*
 * ext4 reads a folder's whole block twice to add a name, so small folders halve the cost of a link.
 */
#define PINFOLD_CONTENTS_PER_FOLDER 64

/* These are paths from the run's folder. */
struct pinfold_content_name pinfold_content_name(uint64_t number);
struct pinfold_content_name pinfold_content_folder(uint64_t number);

/* What the store has under @number: all zero if nothing. */
struct pinfold_status pinfold_content_look(int run, uint64_t number);
int pinfold_content_open(int run, uint64_t number);
void pinfold_content_remove(int run, uint64_t number);

int pinfold_content_link(int run, uint64_t number, int folder, const char *name);

/*
 * Copies the file that @from reads, in place of whatever has @number. Fails with EFBIG if it is
 * larger than @size_max, unless the file system can share its blocks.
 */
int pinfold_content_copy(int run, uint64_t number, int from, uint64_t size_max);

/* Copies likewise to @to, which is empty. */
int pinfold_content_transfer(int from, int to, uint64_t size_max);

/* Whether two descriptors read the same bytes. */
bool pinfold_content_equal(int a, int b);

#endif
