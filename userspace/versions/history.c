// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/history.h"

void pinfold_history_add(struct pinfold_history *history, const struct pinfold_note *note,
			 uint64_t since)
{
	bool first = note->flags & PINFOLD_NOTE_FIRST;

	switch (note->kind) {
	case PINFOLD_NOTE_BEFORE:
		if (note->time >= since && (first || !history->before))
			history->before = note;
		/* fallthrough */
	case PINFOLD_NOTE_TOUCH:
		history->written |= note->flags & PINFOLD_NOTE_WRITES;
		history->unsettled = true;
		break;
	case PINFOLD_NOTE_REPLACED:
		if (first)
			history->left = note;
		history->after = note;
		history->unsettled = false;
		break;
	case PINFOLD_NOTE_RESTORING:
		history->restoring = note;
		break;
	case PINFOLD_NOTE_AFTER:
		if (note->flags & PINFOLD_NOTE_REDONE)
			history->left = NULL;
		history->after = note;
		history->restoring = NULL;
		history->unsettled = false;
		break;
	}
}

/* The states that a path passes through while it is being restored. */
static bool is_being_restored(const struct pinfold_history *history,
			      const struct pinfold_version *now, int folder, const char *name)
{
	struct pinfold_version aim = pinfold_note_version(history->restoring);
	const struct pinfold_status *status = &now->status;

	return !status->mode || S_ISDIR(status->mode) ||
	       (status->links > 1 && pinfold_status_same_inode(status, &aim.status)) ||
	       pinfold_version_is_unchanged(&aim, now, folder, name);
}

/*
 * A power cut can leave a file as it was before the label's last writes. An edit moves its ctime
 * on.
 */
static bool was_cut_short(const struct pinfold_status *after, const struct pinfold_status *now)
{
	return S_ISREG(now->mode) && pinfold_status_same_inode(after, now) &&
	       (now->ctime < after->ctime ||
		(now->ctime == after->ctime && now->size < after->size));
}

bool pinfold_history_explains(const struct pinfold_history *history,
			      const struct pinfold_version *now, int folder, const char *name,
			      uint64_t ended)
{
	bool in_time = (uint64_t)now->status.ctime <= ended;
	struct pinfold_version after;

	/* The supervisor didn't live to see the result, so only the time tells. */
	if (history->unsettled || !history->after)
		return in_time || S_ISDIR(now->status.mode);
	after = pinfold_note_version(history->after);
	if (history->after->flags & PINFOLD_NOTE_OPEN)
		return in_time && pinfold_status_same_inode(&after.status, &now->status);
	return pinfold_version_is_unchanged(&after, now, folder, name) ||
	       was_cut_short(&after.status, &now->status) ||
	       (history->restoring && is_being_restored(history, now, folder, name));
}

bool pinfold_history_was_rewritten(const struct pinfold_history *history,
				   const struct pinfold_version *now, int folder, const char *name)
{
	struct pinfold_version after;

	if (history->unsettled || !history->after || !S_ISREG(now->status.mode))
		return false;
	after = pinfold_note_version(history->after);
	/* The version that an interrupted undo put there may have the same stamp by chance. */
	if (history->restoring && !after.status.digest)
		return false;
	return !pinfold_status_same_inode(&after.status, &now->status) &&
	       pinfold_version_is_unchanged(&after, now, folder, name);
}
