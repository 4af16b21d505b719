// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/writer.h"

#include <fcntl.h>
#include <fnmatch.h>

#include "util/alloc.h"
#include "util/text.h"

#define INTERPRETERS "@(node|nodejs|bun|deno|python*|ruby|sh|bash|dash)"
#define WORD_SHOWN_MAX 24

void pinfold_held_writer_identify(struct pinfold_held_writer *writer, pid_t pid, const char *exe)
{
	char *path __free = pinfold_format("/proc/%d/cmdline", pid);
	int fd __close = open(path, O_RDONLY | O_CLOEXEC);
	char words[4096] = "";
	const char *program, *second;

	/* Enough NULs are left for three words. */
	if (fd < 0 || read(fd, words, sizeof(words) - 3) <= 0)
		*words = '\0';
	program = basename(*words ? (const char *)words : exe);
	second = words + strlen(words) + 1;
	if (!strcmp(second, "-m"))
		second += strlen(second) + 1;
	second = basename(second);

	pinfold_strv_add(&writer->names, basename(exe));
	pinfold_strv_add(&writer->names, program);
	if (!fnmatch(INTERPRETERS, program, FNM_EXTMATCH))
		pinfold_strv_add(&writer->names, second);
	/* Other arguments could be secrets. */
	if (*second && *second != '-' && strlen(second) <= WORD_SHOWN_MAX &&
	    (writer->names.count > 2 || !strcmp(program, "git")))
		writer->title = pinfold_format("%.64s %s", program, second);
	else
		writer->title = pinfold_strndup(program, 64);
}

void pinfold_held_writer_clear(struct pinfold_held_writer *writer)
{
	pinfold_strv_clear(&writer->names);
	free(writer->title);
}
