// SPDX-License-Identifier: GPL-2.0-or-later
/* A rebase that a label leaves half done must run nothing new when the user continues it. */
#include "git/check.h"
#include "util/alloc.h"
#include "util/text.h"

/* Cuts the next "exec" step, or "x" for short, out of *@rest. NULL after the last. */
static const char *next_command(char **rest)
{
	const char *line;

	while ((line = strsep(rest, "\n"))) {
		line += strspn(line, " \t\r");
		if (line[0] == 'x' || pinfold_text_starts(line, "exec"))
			break;
	}
	return line;
}

int pinfold_git_check_rebase(const struct pinfold_guard_change *change, struct pinfold_error *why)
{
	char *before __free = pinfold_strdup(change->before.data);
	char *after __free = pinfold_strdup(change->after.data);
	char *old_rest = before, *new_rest = after;
	const char *command, *known;

	if (strlen(after) != change->after.size)
		return pinfold_error_set(why, "the new content holds a NUL");
	while ((command = next_command(&new_rest))) {
		do {
			known = next_command(&old_rest);
		} while (known && strcmp(known, command));
		if (!known)
			return pinfold_error_set(
				why, "only git itself may add an exec step: use git rebase --exec");
	}
	return 0;
}
