// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/process_state.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/file.h"

#define PROC_FILE_MAX (1 << 20)

bool pinfold_process_is_stopped(pid_t pid)
{
	char *path __free = pinfold_format("/proc/%d/stat", pid);
	char *stat __free = pinfold_file_read(AT_FDCWD, path, PROC_FILE_MAX, NULL);
	const char *name_end = stat ? strrchr(stat, ')') : NULL;

	return name_end && !strncasecmp(name_end, ") T", 3);
}

bool pinfold_process_may_be_handling_stop(pid_t pid)
{
	char *path __free = pinfold_format("/proc/%d/status", pid);
	char *text __free = pinfold_file_read(AT_FDCWD, path, PROC_FILE_MAX, NULL);
	unsigned long long caught;
	char state;

	if (!text || sscanf(strstr(text, "\nState:") ?: "", " State: %c", &state) != 1 ||
	    sscanf(strstr(text, "\nSigCgt:") ?: "", " SigCgt: %llx", &caught) != 1)
		return false;
	return state == 'R' || (!strchr("TtZ", state) && caught & 1ULL << (SIGTSTP - 1));
}
