// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/agents.h"

#include "util/alloc.h"
#include "util/cleanup.h"

static const char *const agents[] = { "claude",	 "codex",	 "gemini", "opencode",
				      "copilot", "cursor-agent", "aider" };

void pinfold_agents_find(struct pinfold_strv *names)
{
	for (size_t i = 0; i < ARRAY_SIZE(agents); i++) {
		char *folders __free = pinfold_strdup(getenv("PATH") ?: "");

		for (char *rest = folders, *folder; (folder = strsep(&rest, ":"));) {
			char *path __free = pinfold_format("%s/%s", folder, agents[i]);

			if (!access(path, X_OK))
				pinfold_strv_add_unique(names, agents[i]);
		}
	}
}
