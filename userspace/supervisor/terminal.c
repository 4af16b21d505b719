// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/terminal.h"

#include <fcntl.h>
#include <signal.h>

#include "util/cleanup.h"

int pinfold_terminal_open(void)
{
	return open("/dev/tty", O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

bool pinfold_terminal_lend(pid_t child)
{
	int terminal __close = pinfold_terminal_open();

	return getpgid(child) == child && tcgetpgrp(terminal) == getpid() &&
	       !tcsetpgrp(terminal, child);
}

void pinfold_terminal_reclaim(void)
{
	int terminal __close = pinfold_terminal_open();
	pid_t group = tcgetpgrp(terminal);

	if (group > 1 && kill(-group, 0) && errno == ESRCH)
		tcsetpgrp(terminal, getpgrp());
}
