// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/report.h"

#include <fcntl.h>
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/find_log.h"
#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/file.h"

/*
 * The page is as private as the log. It is often saved in the workspace, where the
 * agent may have left a link by its name, so it takes the place of whatever is there.
 */
static int write_page(const char *log, const char *file, struct pinfold_error *err)
{
	char *page __free = NULL;
	struct stat source, old;
	size_t size;
	FILE *out;
	int result;

	if (!strcmp(file, "-"))
		return pinfold_report_html(log, stdout, err);
	if (!stat(file, &old) && !stat(log, &source) && old.st_dev == source.st_dev &&
	    old.st_ino == source.st_ino)
		return pinfold_error_set(err, "%s is the log itself", file);
	if (!stat(file, &old) && !S_ISREG(old.st_mode))
		return pinfold_error_set(err, "%s isn't a file; '--html -' prints the page", file);
	out = pinfold_must(open_memstream(&page, &size));
	result = pinfold_report_html(log, out, err);
	if ((fclose(out) || (!result && pinfold_file_replace(AT_FDCWD, file, 0600, page, size))))
		return pinfold_error_errno(err, "can't write %s", file);
	return result;
}

int pinfold_cmd_report(int argc, char **argv)
{
	static const struct option options[] = { { "html", required_argument, NULL, 'H' }, {} };
	const char *html = NULL;
	char *path __free = NULL;
	struct pinfold_error err;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option != 'H')
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
		html = optarg;
	}
	if (argc - optind > 1)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	path = pinfold_cmd_find_log(argv[optind], &err);
	if (!path ||
	    (html ? write_page(path, html, &err) : pinfold_report_text(path, stdout, &err)))
		return pinfold_error_print(&err);
	return EXIT_SUCCESS;
}
