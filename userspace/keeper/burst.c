// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/burst.h"

#include "util/alloc.h"

#define STREAK_MIN 32
#define TICK_NS 10000000 /* a file's times lag by up to one */
#define PATHS_IN_BURST_MAX (1 << 20) /* more than any machine makes in its second */

/* These tell the kernel which names they have made, and give each file its time of birth. */
static bool is_suitable(const char *file_system)
{
	static const char *const suitable[] = { "ext4", "xfs", "btrfs", "tmpfs" };

	for (size_t i = 0; i < ARRAY_SIZE(suitable); i++)
		if (!strcmp(file_system, suitable[i]))
			return true;
	return false;
}

bool pinfold_burst_count(struct pinfold_burst *burst, const struct pinfold_kept_call *call)
{
	switch (call->record.op) {
	case PINFOLD_OP_CREATE:
	case PINFOLD_OP_MKDIR:
	case PINFOLD_OP_SYMLINK:
		return ++burst->made >= STREAK_MIN && !call->record.detail;
	case PINFOLD_OP_WRITE:
	case PINFOLD_OP_SETATTR:
		return false;
	default:
		burst->made = 0;
		return false;
	}
}

bool pinfold_burst_begin(struct pinfold_keeper_state *state, struct pinfold_burst *burst,
			 const struct pinfold_kept_call *call, const char *folder)
{
	const struct pinfold_file_facts *files = &state->paths.files;
	struct pinfold_version itself __version = {};
	const char *name;
	int fd = pinfold_tree_enter(&state->tree, call->target, PINFOLD_TREE_SEARCH, &name);

	if (fd < 0 || burst->refused ||
	    !pinfold_paths_have_room(&state->paths, PATHS_IN_BURST_MAX) ||
	    !is_suitable(files->file_system(files->data, fd)) ||
	    pinfold_version_look(&itself, fd, "."))
		return false;
	/* After a crash only times tell whose a file is, so stay away from the developer's files. */
	if ((uint64_t)itself.status.born + TICK_NS < state->launched ||
	    !pinfold_paths_has(&state->paths, folder))
		return false;
	pinfold_journal_add(&state->store.journal, PINFOLD_NOTE_BURST, 0, folder, NULL);
	burst->live = true;
	return true;
}

void pinfold_burst_end(struct pinfold_keeper_state *state, struct pinfold_burst *burst)
{
	if (burst->live)
		pinfold_journal_add(&state->store.journal, PINFOLD_NOTE_BURST_END, 0,
				    state->store.workspace, NULL);
	burst->live = false;
}
