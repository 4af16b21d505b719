// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/private_files.h"

#include <limits.h>
#include <sys/stat.h>

#include "credentials/placeholder.h"
#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/file.h"

#define COPY_BYTES_MAX (16 << 20)

/* Opens the folder that holds @path. */
static int open_parent(const char *path)
{
	char *steps __free = pinfold_strdup(path), *rest = steps + 1;
	int dir __close = open("/", O_PATH | O_CLOEXEC);

	for (char *name = strsep(&rest, "/"); rest && dir >= 0; name = strsep(&rest, "/")) {
		int parent __close = pinfold_take_fd(&dir);

		mkdirat(parent, name, 0700);
		dir = openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	}
	return pinfold_take_fd(&dir);
}

int pinfold_private_make_parents(const char *path)
{
	int dir __close = open_parent(path);

	return dir < 0 ? -1 : 0;
}

int pinfold_private_make_folder(const char *path)
{
	int dir __close = open_parent(path);

	return dir < 0 || (mkdirat(dir, basename(path), 0700) && errno != EEXIST) ? -1 : 0;
}

bool pinfold_private_is_link(const char *path, const char *target)
{
	char now[PATH_MAX];
	ssize_t length = readlink(path, now, sizeof(now));

	return length == (ssize_t)strlen(target) && !memcmp(now, target, length);
}

int pinfold_private_link(const char *path, const char *target)
{
	int dir __close = open_parent(path);
	const char *name = basename(path);

	if (dir < 0)
		return -1;
	if (pinfold_private_is_link(path, target))
		return 0;
	if (unlinkat(dir, name, 0) && errno == EISDIR)
		unlinkat(dir, name, AT_REMOVEDIR);
	return symlinkat(target, dir, name) && errno != EEXIST ? -1 : 0;
}

void pinfold_private_drop_dangling(const char *path, const char *target)
{
	int dir __close = -1;

	if (!access(target, F_OK) || !pinfold_private_is_link(path, target))
		return;
	dir = open_parent(path);
	unlinkat(dir, basename(path), 0);
}

/* @text is a copy of @original. Going by that, one secret is still found if it holds another. */
static void hide(char *text, const char *original, json_t *secrets)
{
	const char *secret;
	json_t *name;

	json_object_foreach(secrets, secret, name) {
		char *placeholder __free = pinfold_placeholder_make(json_string_value(name),
								    secret);

		for (const char *at = original; (at = strstr(at, secret)); at += strlen(secret))
			if (at > original && strchr("\"' ", at[-1]) &&
			    strchr("\"' ", at[strlen(secret)]))
				memcpy(text + (at - original), placeholder, strlen(secret));
	}
}

int pinfold_private_copy(const char *path, const char *source, json_t *secrets)
{
	const char *name = basename(path);
	char *stamp __free = pinfold_format(".%s.copied", name);
	char *version __free = NULL, *data __free = NULL, *original __free = NULL;
	int dir __close = open_parent(path);
	char copied[64] = "";
	struct stat st;
	size_t size;

	if (dir < 0)
		return -1;
	if (!source || stat(source, &st) || !S_ISREG(st.st_mode)) {
		if (!unlinkat(dir, stamp, 0))
			unlinkat(dir, name, 0);
		return 0;
	}
	version = pinfold_format("%lld.%ld%s", (long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec,
				 json_object_size(secrets) ? " masked" : "");
	if (readlinkat(dir, stamp, copied, sizeof(copied) - 1) > 0 && !strcmp(copied, version) &&
	    !fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW))
		return 0;

	data = pinfold_file_read(AT_FDCWD, source, COPY_BYTES_MAX, &size);
	if (!data)
		return -1;
	original = pinfold_strdup(data);
	hide(data, original, secrets);
	if (pinfold_file_replace(dir, name, 0600, data, size))
		return -1;
	unlinkat(dir, stamp, 0);
	return symlinkat(version, dir, stamp) && errno != EEXIST ? -1 : 0;
}
