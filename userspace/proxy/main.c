// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold-proxy: one run's proxy. The supervisor starts it, as the user and outside the label. */
#include <sys/prctl.h>
#include <sys/stat.h>

#include "proxy/protocol.h"
#include "proxy/service.h"

int main(void)
{
	struct stat status;

	/* Its memory holds credentials: no core dump, and no ptrace by the user. */
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	/* Before Linux 6.14, fexecve() names the process after the descriptor's number. */
	prctl(PR_SET_NAME, PINFOLD_PROXY_PROGRAM, 0, 0, 0);
	if (fstat(PINFOLD_PROXY_FD_REQUESTS, &status) || !S_ISSOCK(status.st_mode)) {
		pinfold_warn("only 'pinfold run' starts this program");
		return EXIT_FAILURE;
	}
	return pinfold_proxy_serve();
}
