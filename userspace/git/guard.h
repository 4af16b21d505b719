/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Judges a label's attempts on the guarded files of git, for one run. Beyond checking
 * content, it knows which repositories the run made, and what the summary should mention.
 */
#ifndef PINFOLD_GIT_GUARD_H
#define PINFOLD_GIT_GUARD_H

#include "git/findings.h"
#include "git/staged.h"
#include "guard/attempt.h"
#include "guard/made.h"
#include "rules/facts.h"

struct pinfold_git_guard;

/* Borrows its arguments. */
struct pinfold_git_guard *pinfold_git_guard_new(const struct pinfold_facts *facts, int root,
						struct pinfold_made *made,
						struct pinfold_rights_source source);
/* Call these three after the label has ended. */
void pinfold_git_guard_findings(const struct pinfold_git_guard *git,
				struct pinfold_git_findings *findings);
const struct pinfold_staged *pinfold_git_guard_staged(const struct pinfold_git_guard *git);
void pinfold_git_guard_free(struct pinfold_git_guard *git);

/* For an attempt whose rule has one of git's formats. */
struct pinfold_guard_traits pinfold_git_guard_traits(const struct pinfold_guard_attempt *attempt);

/*
 * These two return 0, or -1 with the reason. They must come after every other check, because
 * they take a change that they allow as done. The first may shorten the new content.
 */
int pinfold_git_guard_save(struct pinfold_git_guard *git, struct pinfold_guard_attempt *attempt,
			   struct pinfold_error *why);
int pinfold_git_guard_delete(struct pinfold_git_guard *git,
			     const struct pinfold_guard_attempt *attempt,
			     struct pinfold_error *why);

/* Whether the target lies in the git folder of a worktree that is gone, so that it can go too. */
bool pinfold_git_guard_may_prune(const struct pinfold_git_guard *git,
				 const struct pinfold_guard_attempt *attempt);

/*
 * Whether the target may be held, and checked afterwards. Sets *@harmless if no content could do
 * harm meanwhile. Returns 0, or -1 with the reason.
 */
int pinfold_git_guard_open(struct pinfold_git_guard *git,
			   const struct pinfold_guard_attempt *attempt, bool *harmless,
			   struct pinfold_error *why);

/* Whether a symbolic link with the content @text may be made in a git folder. */
bool pinfold_git_guard_allows_symlink(const struct pinfold_git_guard *git,
				      const struct pinfold_guard_attempt *attempt,
				      const char *text);

#endif
