// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/seal.h"

#include "kernel/questions.h"

/* The owner can always read the copy. Other users can write it only if they could before. */
static mode_t mode_for(const struct stat *old, const struct stat *offered)
{
	mode_t barred = old->st_ino ? ~old->st_mode & 0022 : 0002;

	return (offered->st_mode & ACCESSPERMS & ~barred) | 0400;
}

int pinfold_sealer_replace(struct pinfold_sealer *sealer, const struct pinfold_record *record,
			   struct pinfold_guard_attempt *attempt,
			   const struct pinfold_folder_entry *source, bool sync,
			   struct pinfold_error *why)
{
	const struct pinfold_content *content = &attempt->change.after;
	mode_t mode = mode_for(&attempt->target.status, &source->status);
	struct pinfold_copy copy __copy = PINFOLD_COPY_INIT;
	struct stat other = attempt->target.status;
	int twin __close = -1;

	if (pinfold_copy_make(&copy, source, content, mode, why))
		return -1;
	/* The program may have synced its own file, and counts on that. */
	if (sync && fdatasync(copy.fd))
		return pinfold_error_errno(why, "the checker can't sync its copy");
	if (pinfold_kernel_seal(sealer->kernel, sealer->label_id, record->seq, copy.fd, why))
		return -1;
	if (record->op == PINFOLD_OP_LINK) {
		twin = pinfold_folder_entry_twin(source, content, mode, why);
		if (twin < 0)
			return -1;
		if (fstat(twin, &other))
			return pinfold_error_errno(why, "the checker can't examine its copy");
	}
	if (attempt->made)
		pinfold_made_add_file(sealer->made, &attempt->target, &copy.status, &other);
	if (twin >= 0 && pinfold_links_expect(sealer->links, &attempt->target, copy.fd, &twin, why))
		return -1;
	if (pinfold_open_copies_add(&sealer->open_copies, copy.fd, why))
		return -1;
	return pinfold_copy_place(&copy, why);
}
