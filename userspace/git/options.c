// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/options.h"

#include <string.h>

#include "util/macros.h"

bool pinfold_git_option_takes_value(const char *option)
{
	static const char *const options[] = {
		"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (!strcmp(option, options[i]))
			return true;
	return false;
}
