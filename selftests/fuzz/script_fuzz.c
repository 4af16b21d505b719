// SPDX-License-Identifier: GPL-2.0-only
/* An .envrc comes with a repository, and the launch reads it outside any label. */
#include <stdint.h>

#include "util/lookup.h"
#include "survey/shell_scripts.h"
#include "util/alloc.h"
#include "util/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *top;
static int root = -1;

static void remove_root(void)
{
	unlinkat(root, "script", 0);
	rmdir(top);
}

static void read_script(void)
{
	const struct pinfold_strv wide = { (char *[]){ "/work", NULL }, 1 };
	struct pinfold_scripts scripts __scripts = { .root = root,
						     .wide = &wide,
						     .folder = "/work" };

	pinfold_scripts_read(&scripts, "/script");
	if (!scripts.files.count)
		abort();
	pinfold_strv_for_each(pattern, &scripts.runs)
		if (*pattern != '/')
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd __close = -1;

	if (root < 0) {
		top = pinfold_strdup("/tmp/script.XXXXXX");
		root = open(mkdtemp(top), O_PATH);
		atexit(remove_root);
	}
	fd = openat(root, "script", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (write(fd, data, size) != (ssize_t)size)
		abort();
	read_script();
	return 0;
}
