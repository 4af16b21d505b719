/* SPDX-License-Identifier: GPL-2.0-only */
/* Policy files in a scratch folder, compiled for a machine that is made up. */
#ifndef PINFOLD_POLICY_FIXTURE_H
#define PINFOLD_POLICY_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../../kmod/dfa.h"
#include "compiler/compile.h"
#include "reader/load.h"
#include "reader/print.h"

/* A test runs in the scratch folder, which has "admin" and "user" in it. */
struct policy_fixture {
	char *checkout;
	char *scratch;
	struct pinfold_policy_dirs dirs;
	struct pinfold_facts facts; /* /home/dev, at work in /home/dev/project */
	struct pinfold_policy policy;
	struct pinfold_rulebook book;
	struct pinfold_table *table;
	size_t size;
	struct pinfold_dfa dfa;
	struct pinfold_error err;
};

int policy_fixture_setup(void **state);
int policy_fixture_teardown(void **state);

#define policy_test(test) cmocka_unit_test_setup_teardown(test, policy_fixture_setup, policy_fixture_teardown)

void policy_fixture_write(const char *path, const char *text);

/* Saves @text as p.yaml, and loads and compiles that. Returns the error, or "". */
const char *policy_fixture_try(struct policy_fixture *fixture, const char *text, const char *mode);
void policy_fixture_load(struct policy_fixture *fixture, const char *text);

/* The error for @text must have @message in it. */
void policy_fixture_refuse(struct policy_fixture *fixture, const char *text, const char *message);

unsigned int policy_fixture_state(const struct policy_fixture *fixture, const char *path);

/* What the table says to @op on @path must be @expected: "allow", or the name of a rule. */
void policy_fixture_expect(const struct policy_fixture *fixture, enum pinfold_op op,
			   const char *path, const char *expected);

#endif
