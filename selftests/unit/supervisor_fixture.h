/* SPDX-License-Identifier: GPL-2.0-only */
/* A supervisor's grants and approvals, with stand-ins for the kernel, the loader and the proxy. */
#ifndef PINFOLD_SUPERVISOR_FIXTURE_H
#define PINFOLD_SUPERVISOR_FIXTURE_H

#include "policy_fixture.h"
#include "supervisor/approvals.h"
#include "util/buffer.h"

#define NOTES	"/home/dev/notes/"
#define SSH_KEY "/home/dev/.ssh/id_ed25519"

enum loader_fault {
	LOADER_WORKS,
	LOADER_IS_DOWN,
	LOADER_FAILS_LATE, /* after it has swapped the table */
};

struct supervisor_fixture {
	struct policy_fixture *files; /* its table is the one that the kernel has */
	struct event_base *loop;
	struct pinfold_strv policies; /* p.yaml */
	struct pinfold_setup_options options;
	struct pinfold_context context;
	struct pinfold_generation generation;
	struct pinfold_publisher publisher;
	struct pinfold_grants *grants;
	struct pinfold_approvals *approvals;
	struct pinfold_error err;

	enum loader_fault fault;
	struct pinfold_label_info label_info;
	json_t *record; /* the fields of the latest "policy" record */
	struct pinfold_policy proxy_policy;
	struct pinfold_buffer resumed; /* such as "kernel 1: yes, approved once\n" */
	unsigned int notifications;
};

int supervisor_fixture_setup(void **state);
int supervisor_fixture_teardown(void **state);

#define supervisor_test(test) cmocka_unit_test_setup_teardown(test, supervisor_fixture_setup, supervisor_fixture_teardown)

/* Starts a run with @policy as p.yaml, in place of any earlier run. */
struct supervisor_fixture *supervisor_fixture_launch(void **state, const char *policy);

/* The kernel's table and the supervisor's rulebook must both give @expected for @path. */
void supervisor_fixture_expect(const struct supervisor_fixture *run, enum pinfold_op op,
			       const char *path, const char *expected);

/* @result must be a failure whose error has @message in it. */
void supervisor_fixture_fails(const struct supervisor_fixture *run, int result,
			      const char *message);

/* Whether the proxy's policy opens port 443 of @name. */
bool supervisor_fixture_proxy_allows(const struct supervisor_fixture *run, const char *name);

#define assert_readable(run, path) supervisor_fixture_expect(run, PINFOLD_OP_READ, path, "allow")
#define assert_closed(run, path) supervisor_fixture_expect(run, PINFOLD_OP_READ, path, "base:closed")

#endif
