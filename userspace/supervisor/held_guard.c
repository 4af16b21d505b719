// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/held_guard.h"

static int begin(struct pinfold_inquiry *inquiry, const struct pinfold_checker *checker,
		 const char *path, struct pinfold_error *why)
{
	if (pinfold_inquiry_begin(inquiry, checker, path, false, why))
		return -1;
	return inquiry->attempt.rule ?
		       0 :
		       pinfold_error_set(why, "the policy changed during the check");
}

static int open_held(void *data, const char *path, bool *made, bool *harmless,
		     struct pinfold_error *why)
{
	struct pinfold_checker *checker = data;
	struct pinfold_inquiry inquiry __inquiry;

	if (begin(&inquiry, checker, path, why))
		return -1;
	*made = pinfold_made_has_file(&checker->made, &inquiry.attempt.target);
	return pinfold_git_guard_open(checker->git, &inquiry.attempt, harmless, why);
}

static int check_held(void *data, struct pinfold_held_record *record, bool made,
		      struct pinfold_error *why)
{
	struct pinfold_checker *checker = data;
	struct pinfold_inquiry inquiry __inquiry;
	struct pinfold_guard_attempt *attempt = &inquiry.attempt;

	if (begin(&inquiry, checker, record->path, why))
		return -1;
	if (record->held.content.size > inquiry.traits.size_max)
		return pinfold_error_set(why, "it is past the checker's limit of %zu MiB",
					 inquiry.traits.size_max >> 20);
	/* The guard judges it as a file that is about to replace the earlier one. */
	attempt->made = made;
	attempt->change.before = record->earlier.mode ? record->earlier.content :
							(struct pinfold_content){ "", 0 };
	attempt->change.after = record->held.content;
	if (!record->earlier.mode)
		attempt->target.status = (struct stat){};
	if (pinfold_inquiry_check(&inquiry, checker, why))
		return -1;
	record->held.content = attempt->change.after;
	return 0;
}

static void adopt(void *data, const char *path)
{
	struct pinfold_checker *checker = data;
	struct pinfold_inquiry inquiry __inquiry;
	const struct pinfold_folder_entry *target = &inquiry.attempt.target;

	if (!begin(&inquiry, checker, path, &(struct pinfold_error){}) && target->status.st_ino)
		pinfold_made_add_file(&checker->made, target, &target->status, &target->status);
}

static bool allows_link(void *data, const char *path, const char *text)
{
	struct pinfold_checker *checker = data;
	struct pinfold_inquiry inquiry __inquiry;

	return !pinfold_inquiry_begin(&inquiry, checker, path, false, &(struct pinfold_error){}) &&
	       pinfold_git_guard_allows_symlink(checker->git, &inquiry.attempt, text);
}

struct pinfold_held_guard pinfold_held_guard_of(struct pinfold_checker *checker)
{
	return (struct pinfold_held_guard){ open_held, check_held, adopt, allows_link, checker };
}
