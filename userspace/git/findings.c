// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/findings.h"

void pinfold_git_findings_clear(struct pinfold_git_findings *findings)
{
	for (size_t i = 0; i < findings->address_count; i++) {
		free(findings->addresses[i].path);
		free(findings->addresses[i].key);
		free(findings->addresses[i].now);
		free(findings->addresses[i].was);
	}
	free(findings->addresses);
}
