/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Judges the proxy's attempts by the label's host rules and its taint, and records the verdicts. */
#ifndef PINFOLD_PROXY_JUDGE_H
#define PINFOLD_PROXY_JUDGE_H

#include "kernel/kernel.h"
#include "proxy/config.h"
#include "proxy/protocol.h"

/* The owner for pinfold_judge_ops. The fields after @asker start out zeroed. */
struct pinfold_judge {
	struct pinfold_kernel *kernel;
	uint64_t label_id;
	const char *cgroup; /* the label's directory */
	/*
	 * Optional. Called for each attempt that would be denied only because no rule names it.
	 * The attempt then waits for pinfold_judge_resume() or pinfold_judge_retry().
	 */
	void (*ask)(void *asker, const struct pinfold_proxy_question *question);
	/* Called for a push, with the process that makes it, or 0. */
	void (*ask_ancestry)(void *asker, uint64_t id, pid_t pid, json_t *commands);
	void *asker;

	uint32_t generation; /* how many policies it has been given */

	/* private */
	const struct pinfold_policy *policy;
	bool tainted;
	struct pinfold_waiting_attempt *waiting;
	size_t waiting_count;
	uint64_t last_id;
};

extern const struct pinfold_proxy_ops pinfold_judge_ops;

/* @policy is borrowed. Call pinfold_proxy_review() next, to apply it to open connections. */
void pinfold_judge_set_policy(struct pinfold_judge *judge, const struct pinfold_policy *policy);

/*
 * Judges a waiting attempt by the current rules. @once allows it even if no rule does.
 * Otherwise a refusal gives @reason.
 */
void pinfold_judge_resume(struct pinfold_judge *judge, uint64_t id, bool once, const char *reason);
/* Treats a waiting attempt as a new one, which may mean asking about it again. */
void pinfold_judge_retry(struct pinfold_judge *judge, uint64_t id);

/* Call this after pinfold_proxy_free(), which may still record. */
void pinfold_judge_release(struct pinfold_judge *judge);

#endif
