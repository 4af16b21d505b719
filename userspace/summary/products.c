// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/products.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define HEADING_SIZE 512

/* clang-format off */
static const char *const package_folders[] = {
	"node_modules", "site-packages", "vendor", ".venv", "venv", "bower_components", NULL,
};

static const char *const build_folders[] = {
	"build", "_build", "build-*", "cmake-build-*", "CMakeFiles", "dist", "dist-newstyle", "out",
	"obj", "target", "zig-out", "coverage", "htmlcov", "*.egg-info", ".build", ".deps", ".libs",
	".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".tox", ".nox", ".dart_tool", NULL,
};

static const char *const cache_folders[] = {
	"__pycache__", ".*cache*", "*.cache", ".hypothesis", ".vite*", ".tmp", NULL,
};

static const char *const product_files[] = {
	"*.o", "*.a", "*.d", "*.so", "*.so.*", "*.ko", "*.lo", "*.la", "*.gch", "*.gcda", "*.gcno",
	"*.pyc", "*.class", "*.wasm", "*.tsbuildinfo", "*.stamp", "*.aux", "*.log", "*.pid",
	"*.tmp", "*~", ".*.sw?", ".*.cmd", ".*cache", ".coverage*", ".depend", ".ninja_*",
	".DS_Store", "*-wal", "*-shm", "*-journal", "config.status", "libtool", "modules.order",
	"Module.symvers", "compile_commands.json", NULL,
};

static const char *const sources[] = { "*.[chsS]", "*.cc", "*.[ch]pp", "*.map", "*.min.*", NULL };

static const char *const inert_dotfiles[] = {
	".git", ".*ignore", ".gitkeep", ".keep", ".editorconfig", ".clang-format", ".mailmap",
	".*history*", ".*.example", NULL,
};
/* clang-format on */

const struct pinfold_folder_mark pinfold_folder_marks[] = {
	{ "pyvenv.cfg", PINFOLD_FOLDER_PACKAGES },
	{ "CACHEDIR.TAG", PINFOLD_FOLDER_BUILD },
	{ "CMakeCache.txt", PINFOLD_FOLDER_BUILD },
	{ "meson-private", PINFOLD_FOLDER_BUILD },
	{},
};

static bool matches(const char *const *patterns, const char *name)
{
	while (*patterns)
		if (!fnmatch(*patterns++, name, 0))
			return true;
	return false;
}

enum pinfold_folder_kind pinfold_product_folder(const char *name)
{
	if (matches(package_folders, name))
		return PINFOLD_FOLDER_PACKAGES;
	if (matches(build_folders, name))
		return PINFOLD_FOLDER_BUILD;
	return matches(cache_folders, name) ? PINFOLD_FOLDER_CACHE : PINFOLD_FOLDER_PLAIN;
}

bool pinfold_product_has_name(const char *name)
{
	return matches(product_files, name);
}

bool pinfold_product_may_be_source(const char *name)
{
	return matches(sources, name);
}

bool pinfold_product_is_inert_dotfile(const char *name)
{
	return matches(inert_dotfiles, name);
}

bool pinfold_product_is_compiled(int fd)
{
	char magic[4];

	return pread(fd, magic, sizeof(magic), 0) == sizeof(magic) &&
	       !memcmp(magic, "\177ELF", sizeof(magic));
}

bool pinfold_product_says_generated(int fd)
{
	char heading[HEADING_SIZE + 1] = "";

	return pread(fd, heading, HEADING_SIZE, 0) > 0 &&
	       (strcasestr(heading, "do not edit") || strstr(heading, "@generated"));
}
