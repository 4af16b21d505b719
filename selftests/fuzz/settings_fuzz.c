// SPDX-License-Identifier: GPL-2.0-only
/* Codex's configuration is read outside any label. Whatever it holds, that gives a table. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "credentials/settings_file.h"
#include "util/alloc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *path;
static int fd = -1;

static void remove_file(void)
{
	unlink(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_auto_t *settings = NULL;

	if (fd < 0) {
		path = pinfold_strdup("/tmp/settings.XXXXXX.toml");
		fd = mkstemps(path, sizeof(".toml") - 1);
		atexit(remove_file);
	}
	if (ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	settings = pinfold_settings_file_read(path);
	if (!json_is_object(settings))
		abort();
	return 0;
}
