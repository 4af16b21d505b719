/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a supervisor and its pinfold-proxy say to each other, over two socket pairs.
 *
 * The first pair carries the supervisor's requests, each a header with one of the keys below.
 * The proxy replies to all but the first, once it has carried them out. It exits when the
 * supervisor shuts this socket down.
 *
 *	start	{label_id, label_name, cgroup_id, cgroup, ask, policy, roots, authorities}
 *	policy	a policy from pinfold_proxy_policy_to_json(), with the vault's "credentials" and "passed"
 *	certify	an array of names; the result is a new authority for them
 *	settle	{id, answers}: see pinfold_proxy_settle()
 *	resume	{id, once, reason}: see pinfold_judge_resume()
 *	retry	{id}: see pinfold_judge_retry()
 *
 * The second pair carries the proxy's messages, which it never waits to send.
 *
 *	question	{id, target, pid, exe, generation}, where generation counts the policies
 *			that this process has been sent
 *	ancestry	{id, pid, commands}
 *	error		why the proxy is about to exit
 */
#ifndef PINFOLD_PROXY_PROTOCOL_H
#define PINFOLD_PROXY_PROTOCOL_H

#include <jansson.h>
#include <sys/types.h>

#include "rules/policy.h"

#define PINFOLD_PROXY_PROGRAM "pinfold-proxy"
#define PINFOLD_PROXY_HEADER_MAX (64 << 20)

/* The descriptors that the program inherits. Its standard streams are /dev/null. */
enum {
	PINFOLD_PROXY_FD_REQUESTS = 3,
	PINFOLD_PROXY_FD_QUESTIONS,
	PINFOLD_PROXY_FD_LISTENER,
	PINFOLD_PROXY_FDS
};

/* An attempt that waits for the user's approval. */
struct pinfold_proxy_question {
	uint64_t id; /* never 0 */
	const char *target; /* "HOST:PORT" */
	pid_t pid; /* 0 if the process wasn't found */
	const char *exe; /* may be NULL */
};

/* Only the mode and the host rules are carried. @policy starts out zeroed. */
json_t *pinfold_proxy_policy_to_json(const struct pinfold_policy *policy);
int pinfold_proxy_policy_from_json(struct pinfold_policy *policy, json_t *json,
				   struct pinfold_error *err);

#endif
