// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/diff.h"

#include <sys/ioctl.h>

#include "diff/git_folder.h"
#include "diff/pager.h"
#include "diff/parts.h"
#include "diff/printer.h"
#include "undo/kept_run.h"
#include "util/alloc.h"
#include "util/path.h"

#define COLUMNS_DEFAULT 80

struct diff {
	struct pinfold_account *account;
	struct pinfold_parts parts;
	struct pinfold_comparison inside, outside;
	bool outside_only; /* nothing else was asked for, so that can be the patch */
	struct pinfold_printer printer;
	unsigned int columns;
};

static void release(struct diff *diff)
{
	pinfold_comparison_release(&diff->inside);
	pinfold_comparison_release(&diff->outside);
	pinfold_parts_release(&diff->parts);
	pinfold_account_freep(&diff->account);
}

/* As the patch names it, or else in full. */
static const char *name_of(const struct diff *diff, const char *path)
{
	const char *rest = pinfold_path_within(path, diff->parts.top);

	return !rest ? path : *rest ? rest + 1 : ".";
}

static void print_git_folders(struct diff *diff)
{
	pinfold_strv_for_each(folder, &diff->parts.git_folders) {
		struct pinfold_strv lines __strv = {};

		pinfold_git_folder_describe(diff->account, folder, &lines);
		pinfold_printer_note(&diff->printer, "Git folder %s:%s", name_of(diff, folder),
				     lines.count ? "" : " changed, but no ref has moved");
		pinfold_strv_for_each(line, &lines)
			pinfold_printer_note(&diff->printer, "  %s", line);
	}
}

static void print_foreign(const struct diff *diff)
{
	const struct pinfold_change_list *foreign = &diff->parts.foreign;

	if (foreign->count)
		pinfold_printer_note(&diff->printer,
				     "Changed outside the label since, and shown as they are now:");
	for (size_t i = 0; i < foreign->count; i++)
		pinfold_printer_note(&diff->printer, "  %s",
				     name_of(diff, foreign->items[i]->path));
}

static const char *type_of(mode_t mode)
{
	switch (mode & S_IFMT) {
	case S_IFREG:
		return "file";
	case S_IFLNK:
		return "link";
	case S_IFDIR:
		return "empty folder";
	case S_IFIFO:
		return "named pipe";
	case S_IFSOCK:
		return "socket";
	default:
		return "device";
	}
}

static char *describe_unshown(const struct diff *diff, const struct pinfold_change *change)
{
	mode_t kept = change->kept.status.mode, now = change->now.status.mode;
	const char *verb = pinfold_change_verb(change), *name = name_of(diff, change->path);

	if (!kept || !now)
		return pinfold_format("%s %s: %s", verb, name, type_of(kept | now));
	if ((kept ^ now) & S_IFMT)
		return pinfold_format("%s %s: from %s to %s", verb, name, type_of(kept),
				      type_of(now));
	return pinfold_format("%s %s: mode %03o to %03o", verb, name, kept & ALLPERMS,
			      now & ALLPERMS);
}

static void list_left_out(const struct diff *diff, const struct pinfold_comparison *comparison,
			  struct pinfold_strv *lines)
{
	for (size_t i = 0; i < comparison->count; i++) {
		const struct pinfold_compared_file *file = &comparison->files[i];

		if (file->left_out)
			pinfold_strv_take(lines, pinfold_format("%s %s: %s",
								pinfold_change_verb(file->change),
								name_of(diff, file->change->path),
								file->left_out));
	}
}

static void print_left_out(const struct diff *diff)
{
	struct pinfold_strv lines __strv = {};

	list_left_out(diff, &diff->inside, &lines);
	list_left_out(diff, &diff->outside, &lines);
	for (size_t i = 0; i < diff->parts.unshown.count; i++)
		pinfold_strv_take(&lines, describe_unshown(diff, diff->parts.unshown.items[i]));
	if (lines.count)
		pinfold_printer_note(&diff->printer, "Not in the patch:");
	pinfold_strv_for_each(line, &lines)
		pinfold_printer_note(&diff->printer, "  %s", line);
}

static int print_files(struct diff *diff, struct pinfold_comparison *comparison, bool as_comments,
		       struct pinfold_error *err)
{
	struct pinfold_printer *printer = &diff->printer;
	bool readable = printer->terminal || as_comments;

	printer->as_comments = as_comments && !printer->stat;
	return pinfold_comparison_print(comparison,
					printer->stat ? PINFOLD_FORM_STAT :
					readable      ? PINFOLD_FORM_READABLE :
							PINFOLD_FORM_PATCH,
					diff->columns, pinfold_printer_line, printer, err);
}

static int print(struct diff *diff, struct pinfold_error *err)
{
	print_git_folders(diff);
	print_foreign(diff);
	if (print_files(diff, &diff->inside, false, err))
		return -1;
	if (diff->outside.count)
		pinfold_printer_note(&diff->printer,
				     "Outside the workspace, with names that start at /:");
	if (print_files(diff, &diff->outside, !diff->outside_only, err))
		return -1;
	print_left_out(diff);
	return 0;
}

static int load(struct diff *diff, struct pinfold_comparison *comparison, const char *top,
		const struct pinfold_change_list *list, struct pinfold_error *err)
{
	comparison->account = diff->account;
	comparison->top = top;
	for (size_t i = 0; i < list->count; i++)
		pinfold_comparison_add(comparison, list->items[i]);
	return pinfold_comparison_load(comparison, err);
}

static void examine_output(struct diff *diff)
{
	const char *no_colour = getenv("NO_COLOR"), *type = getenv("TERM");
	struct winsize size = {};

	diff->printer.terminal = isatty(STDOUT_FILENO);
	diff->printer.colour = diff->printer.terminal && !(no_colour && *no_colour) && type &&
			       strcmp(type, "dumb");
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	diff->columns = size.ws_col ?: COLUMNS_DEFAULT;
}

int pinfold_diff(struct pinfold_selection *selection, bool stat, struct pinfold_error *err)
{
	struct pinfold_kept_run run __kept_run = {};
	struct diff diff __cleanup(release) = { .printer.stat = stat };
	struct pinfold_parts *parts = &diff.parts;
	pid_t pager;
	int result;

	if (pinfold_kept_run_find(&run, selection->label, err))
		return -1;
	diff.account = pinfold_kept_run_read(&run,
					     (struct pinfold_account_options){
						     .since = selection->since, .as_left = true },
					     err);
	if (!diff.account ||
	    pinfold_selection_check(selection, diff.account, run.stored->label, err))
		return -1;
	pinfold_parts_sort(parts, diff.account, &selection->paths);
	diff.outside_only = selection->paths.count && !parts->inside.count;
	diff.inside.sha256 = parts->sha256;
	if (load(&diff, &diff.inside, parts->top, &parts->inside, err) ||
	    load(&diff, &diff.outside, "/", &parts->outside, err))
		return -1;
	if (parts->undone)
		pinfold_warn("%zu of these changes %s undone; `pinfold redo %s` brings %s back",
			     parts->undone, parts->undone == 1 ? "is" : "are", run.stored->label,
			     parts->undone == 1 ? "it" : "them");
	if (!parts->inside.count && !parts->outside.count && !parts->unshown.count &&
	    !parts->git_folders.count)
		return 0;

	examine_output(&diff);
	pager = diff.printer.terminal ? pinfold_pager_start(parts->top) : 0;
	result = print(&diff, err);
	pinfold_pager_finish(pager);
	return result;
}
