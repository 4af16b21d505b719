/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A version is what one path held at one time: a file, a folder, a symbolic link, or nothing. */
#ifndef PINFOLD_VERSIONS_VERSION_H
#define PINFOLD_VERSIONS_VERSION_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "util/clock.h"

/* The journal stores this as it is. Times are nanoseconds since the epoch. All zero: nothing. */
struct pinfold_status {
	uint64_t inode;
	int64_t born; /* 0 if the file system doesn't say */
	int64_t mtime;
	int64_t ctime;
	uint64_t size;
	uint64_t digest; /* see digest.h */
	uint64_t content; /* the number under which the store has, or would have, a file's bytes */
	uint32_t mode;
	uint32_t links;
	uint32_t uid;
	uint32_t gid;
};

static inline int64_t pinfold_time_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * PINFOLD_NS_PER_SECOND + time.tv_nsec;
}

static inline struct timespec pinfold_timespec_of(int64_t time)
{
	int64_t second = PINFOLD_NS_PER_SECOND, fraction = (time % second + second) % second;

	return (struct timespec){ (time - fraction) / second, fraction };
}

#define pinfold_compare(a, b) (((a) > (b)) - ((a) < (b)))

struct pinfold_version {
	struct pinfold_status status;
	char *text; /* of a symbolic link; otherwise NULL */
};

/*
 * Reads what @name holds now, and follows no link. A @folder of -1 holds nothing. Returns 0, or
 * -1 with errno set. Release @version afterwards.
 */
int pinfold_version_look(struct pinfold_version *version, int folder, const char *name);
void pinfold_version_release(struct pinfold_version *version);

#define __version __attribute__((cleanup(pinfold_version_release)))

/*
 * Opens the regular file @name for reading, whatever its mode. ESTALE unless it is @inode or that
 * is 0.
 */
int pinfold_version_open(int folder, const char *name, uint64_t inode);

/* Whether both are of one inode, and not of two that had the same number. */
bool pinfold_status_same_inode(const struct pinfold_status *a, const struct pinfold_status *b);

/* Whether two regular files have the same size and time of last change. */
static inline bool pinfold_status_same_stamp(const struct pinfold_status *a,
					     const struct pinfold_status *b)
{
	return a->size == b->size && a->mtime == b->mtime;
}

/*
 * Whether @now, which is @name in @folder, is still the version @then. A file that was
 * rewritten with the same bytes is, if @then has a digest.
 */
bool pinfold_version_is_unchanged(const struct pinfold_version *then,
				  const struct pinfold_version *now, int folder, const char *name);

#endif
