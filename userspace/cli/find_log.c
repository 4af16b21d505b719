// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/find_log.h"

#include <ctype.h>

#include "audit/files.h"
#include "audit/log.h"
#include "control/client.h"
#include "util/alloc.h"
#include "util/places.h"
#include "util/text.h"

/*
 * Has the label's queued records written to its log. Errors are ignored: if the label has ended
 * or the loader is down, the log is read as it is.
 */
static void catch_up(const char *path)
{
	const char *name = path + strlen(PINFOLD_LOG_DIR "/");
	char *label __free = pinfold_strndup(name, strlen(name) - strlen(PINFOLD_LOG_SUFFIX));
	struct pinfold_error ignored;

	pinfold_control_act(PINFOLD_REQUEST_SYNC, label, &ignored);
}

/* Root may name another user's label as UID/NAME. */
static bool is_file(const char *name)
{
	return pinfold_text_ends(name, PINFOLD_LOG_SUFFIX) ||
	       (strchr(name, '/') && (!isdigit(*name) || !access(name, F_OK)));
}

char *pinfold_cmd_find_log(const char *name, struct pinfold_error *err)
{
	char *path;

	if (name && is_file(name))
		return pinfold_strdup(name);
	path = pinfold_log_find(name, err);
	if (path)
		catch_up(path);
	return path;
}
