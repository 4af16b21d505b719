// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/folding.h"

#include "summary/products.h"
#include "util/alloc.h"
#include "util/cleanup.h"

static size_t find_folder(const char *name, bool (*wanted)(const char *folder))
{
	for (const char *at = name, *slash; (slash = strchr(at, '/')); at = slash + 1) {
		char *folder __free = pinfold_strndup(at, slash - at);

		if (wanted(folder))
			return slash + 1 - name;
	}
	return 0;
}

static bool holds_packages(const char *folder)
{
	return pinfold_product_folder(folder) == PINFOLD_FOLDER_PACKAGES;
}

static bool holds_products(const char *folder)
{
	return pinfold_product_folder(folder) != PINFOLD_FOLDER_PLAIN;
}

static bool is_git(const char *folder)
{
	return !strcmp(folder, ".git");
}

size_t pinfold_folding_packages(const char *name)
{
	return find_folder(name, holds_packages);
}

size_t pinfold_folding_git(const char *name)
{
	return find_folder(name, is_git);
}

size_t pinfold_folding_group(const char *name)
{
	size_t packages = pinfold_folding_packages(name), git = pinfold_folding_git(name);
	const char *end = strchr(name, '/');

	if (packages || git)
		return packages && (!git || packages < git) ? packages : git;
	if (end && (*name == '/' || *name == '~'))
		end = strchr(end + 1, '/');
	return end ? (size_t)(end + 1 - name) : strlen(name);
}

bool pinfold_folding_is_built(const char *name)
{
	return find_folder(name, holds_products) || pinfold_product_has_name(basename(name));
}
