/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds accesses to closed files and hosts until the user answers. Equal ones share a prompt. */
#ifndef PINFOLD_SUPERVISOR_APPROVALS_H
#define PINFOLD_SUPERVISOR_APPROVALS_H

#include "kernel/record.h"
#include "supervisor/grants.h"

#define PINFOLD_CHOICE_NAMES "once", "run", "always", "no"

enum pinfold_choice {
	PINFOLD_CHOICE_ONCE,
	PINFOLD_CHOICE_RUN,
	PINFOLD_CHOICE_ALWAYS,
	PINFOLD_CHOICE_NO,
	PINFOLD_CHOICES
};

struct pinfold_approvals;

/* A system call that the kernel holds, or a connection that the proxy holds. */
struct pinfold_waiter {
	uint64_t question_id;
	bool proxied;
};

struct pinfold_approvals_ops {
	/* Lets @waiter go on, or denies it. @reason is for the record, and may be NULL. */
	void (*resume)(void *data, struct pinfold_waiter waiter, bool allow, const char *reason);
	/* Tells the user that a prompt is waiting. */
	void (*notify)(void *data);
};

/* Borrows all of its arguments. @generation is the one in force. */
struct pinfold_approvals *pinfold_approvals_new(struct event_base *loop,
						const struct pinfold_generation *generation,
						struct pinfold_grants *grants,
						const struct pinfold_approvals_ops *ops,
						void *data);
/* Doesn't resume the remaining waiters, so end the label and the proxy first. */
void pinfold_approvals_free(struct pinfold_approvals *approvals);

/* Takes a question from the kernel. */
void pinfold_approvals_ask(struct pinfold_approvals *approvals,
			   const struct pinfold_event *question);
/* Takes one from the proxy, about "HOST:PORT". @exe is NULL if the caller is unknown. */
void pinfold_approvals_ask_proxied(struct pinfold_approvals *approvals, uint64_t question_id,
				   const char *host, const char *exe, pid_t pid);

/* An array, oldest first, of {id, who, access, grants, calls, seconds}. Its text is escaped. */
json_t *pinfold_approvals_list(const struct pinfold_approvals *approvals);

int pinfold_approvals_answer(struct pinfold_approvals *approvals, unsigned long prompt_id,
			     enum pinfold_choice choice, struct pinfold_error *err);

/* Call this after the rules have changed. It settles the prompts whose accesses they now allow. */
void pinfold_approvals_review(struct pinfold_approvals *approvals);

#endif
