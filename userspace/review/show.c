// SPDX-License-Identifier: GPL-2.0-or-later
#include "review/show.h"

#include <sys/mman.h>

#include "diff/printer.h"
#include "git/object_format.h"
#include "git/plumbing.h"
#include "summary/held.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define DIFF_SECONDS 60

static void remove_and_free(char **path)
{
	unlink(*path);
	free(*path);
}

static int write_side(const char *path, const struct pinfold_held_file *file,
		      struct pinfold_error *err)
{
	const struct pinfold_buffer bytes = { file->content.data, file->content.size, 0 };

	return pinfold_held_store_save(path, &bytes, false, err);
}

/* Git exits with 1 if the two differ, so only its output tells whether it worked. */
static char *compare(const struct pinfold_held_store *store,
		     const struct pinfold_held_file *current, const struct pinfold_held_file *held,
		     size_t *size, struct pinfold_error *err)
{
	char *old __cleanup(remove_and_free) = pinfold_format("%s/old.%d", store->path, getpid());
	char *new __cleanup(remove_and_free) = pinfold_format("%s/new.%d", store->path, getpid());
	const char *const args[] = { "diff", "--no-index", "--text", "--no-color",
				     "--",   old,	   new,	     NULL };
	int output __close = memfd_create("diff", MFD_CLOEXEC);
	char *text __free = NULL;

	if (write_side(old, current, err) || write_side(new, held, err))
		return NULL;
	if (!pinfold_git_wait(pinfold_git_start(&(struct pinfold_git_call){ NULL, -1, output, -1,
									    DIFF_SECONDS },
						args)) ||
	    errno == EINVAL)
		text = lseek(output, 0, SEEK_SET) ? NULL : pinfold_fd_read(output, SIZE_MAX, size);
	if (text && strstr(text, "\n@@ "))
		return pinfold_take(text);
	pinfold_error_set(err, "the system's git can't show the change");
	return NULL;
}

static int print_hunks(const struct pinfold_held_store *store, struct pinfold_printer *printer,
		       const struct pinfold_held_file *current,
		       const struct pinfold_held_file *held, struct pinfold_error *err)
{
	char *text __free = NULL;
	size_t size;

	if (current->content.size == held->content.size &&
	    (!held->content.size ||
	     !memcmp(current->content.data, held->content.data, held->content.size)))
		return 0;
	text = compare(store, current, held, &size, err);
	if (!text)
		return -1;
	for (char *line = strstr(text, "\n@@ ") + 1, *end; line < text + size; line = end + 1) {
		end = memchr(line, '\n', text + size - line) ?: text + size;
		*end = '\0';
		pinfold_printer_line(line, end - line, printer);
	}
	return 0;
}

static const char *kind_of(const struct pinfold_held_file *file)
{
	if (S_ISLNK(file->mode))
		return "a symbolic link to this path";
	return file->mode & 0100 ? "executable" : file->content.size ? "an ordinary file" : "empty";
}

static void print_notes(const struct pinfold_printer *printer,
			const struct pinfold_held_record *record,
			const struct pinfold_held_file *current)
{
	const struct pinfold_held_file *held = &record->held;

	if (record->rule)
		pinfold_printer_note(printer, "protected by %s: %s", record->rule,
				     record->reason ?: "");
	pinfold_printer_note(printer, "from the run %s%s", record->label ?: "of a label",
			     record->state == PINFOLD_HELD_LIVE ? ", which is still going" : "");
	if (record->kind == PINFOLD_HELD_COMMITTED)
		pinfold_printer_note(
			printer, "%s",
			record->writer ?:
				"this is in git already; to accept it only lets later runs check it out");
	if (record->kind == PINFOLD_HELD_FILE &&
	    !pinfold_held_file_equal(current, &record->earlier))
		pinfold_printer_note(printer,
				     "your file has changed since, and this would replace it");
	if (held->mode &&
	    (current->mode ? pinfold_git_mode(current->mode) != pinfold_git_mode(held->mode) :
			     S_ISLNK(held->mode) || held->mode & 0100 || !held->content.size))
		pinfold_printer_note(printer, "it becomes %s", kind_of(held));
}

int pinfold_review_show(const struct pinfold_held_store *store, const struct pinfold_facts *facts,
			const struct pinfold_held_record *record,
			const struct pinfold_held_file *current, struct pinfold_error *err)
{
	struct pinfold_printer printer = {
		.terminal = true,
		.colour = isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: ""),
	};
	char *heading __free = pinfold_summary_describe_held(record, facts);
	int failed = 0;

	pinfold_printer_line(heading, strlen(heading), &printer);
	print_notes(&printer, record, current);
	if (record->kind != PINFOLD_HELD_SETTING)
		failed = print_hunks(store, &printer, current, &record->held, err);
	else if (current->mode)
		pinfold_printer_note(&printer, "it is %s now", current->content.data);
	return fflush(stdout) ? pinfold_error_errno(err, "can't show it") : failed;
}
