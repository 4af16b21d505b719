// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/contents.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>

#include "util/cleanup.h"

#define UNFINISHED "unfinished"

struct pinfold_content_name pinfold_content_name(uint64_t number)
{
	struct pinfold_content_name name;

	snprintf(name.text, sizeof(name.text), "%ju/%ju",
		 (uintmax_t)number / PINFOLD_CONTENTS_PER_FOLDER, (uintmax_t)number);
	return name;
}

struct pinfold_content_name pinfold_content_folder(uint64_t number)
{
	struct pinfold_content_name name = pinfold_content_name(number);

	*strchr(name.text, '/') = '\0';
	return name;
}

/* After a call that failed: returns whether that may have been for lack of the number's folder. */
static bool made_folder(int run, uint64_t number)
{
	return errno == ENOENT && !mkdirat(run, pinfold_content_folder(number).text, 0700);
}

struct pinfold_status pinfold_content_look(int run, uint64_t number)
{
	struct pinfold_version found __version = {};

	pinfold_version_look(&found, run, pinfold_content_name(number).text);
	return found.status;
}

int pinfold_content_open(int run, uint64_t number)
{
	return pinfold_version_open(run, pinfold_content_name(number).text, 0);
}

void pinfold_content_remove(int run, uint64_t number)
{
	unlinkat(run, pinfold_content_name(number).text, 0);
}

int pinfold_content_link(int run, uint64_t number, int folder, const char *name)
{
	struct pinfold_content_name stored = pinfold_content_name(number);

	if (!linkat(folder, name, run, stored.text, 0))
		return 0;
	return made_folder(run, number) ? linkat(folder, name, run, stored.text, 0) : -1;
}

int pinfold_content_transfer(int from, int to, uint64_t size_max)
{
	struct stat status;

	if (!ioctl(to, FICLONE, from))
		return 0;
	if (fstat(from, &status))
		return -1;
	if ((uint64_t)status.st_size > size_max) {
		errno = EFBIG;
		return -1;
	}
	/* Stop at the size that it has now, in case another process keeps adding to it. */
	for (off_t done = 0; done < status.st_size;) {
		ssize_t put = sendfile(to, from, &done, status.st_size - done);

		if (put <= 0)
			return put;
	}
	return 0;
}

int pinfold_content_copy(int run, uint64_t number, int from, uint64_t size_max)
{
	int to __close = openat(run, UNFINISHED, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct pinfold_content_name stored = pinfold_content_name(number);
	int error;

	if (to < 0)
		return -1;
	if (!pinfold_content_transfer(from, to, size_max) &&
	    (!renameat(run, UNFINISHED, run, stored.text) ||
	     (made_folder(run, number) && !renameat(run, UNFINISHED, run, stored.text))))
		return 0;
	error = errno;
	unlinkat(run, UNFINISHED, 0);
	errno = error;
	return -1;
}

bool pinfold_content_equal(int a, int b)
{
	char left[1 << 16], right[sizeof(left)];

	for (off_t at = 0;; at += sizeof(left)) {
		ssize_t got = pread(a, left, sizeof(left), at);

		if (got < 0 || pread(b, right, sizeof(right), at) != got ||
		    memcmp(left, right, got))
			return false;
		if ((size_t)got < sizeof(left))
			return true;
	}
}
