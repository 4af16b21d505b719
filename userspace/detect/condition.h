/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A condition of a detection: tests that a single record must pass. */
#ifndef PINFOLD_DETECT_CONDITION_H
#define PINFOLD_DETECT_CONDITION_H

#include "audit/entry.h"
#include "rules/facts.h"
#include "util/error.h"

/* The keys of a condition, cheapest first. Those before RULE take words from a fixed list. */
enum pinfold_test {
	PINFOLD_TEST_OP,
	PINFOLD_TEST_VERDICT,
	PINFOLD_TEST_IS,
	PINFOLD_TEST_PEER,
	PINFOLD_TEST_RULE,
	PINFOLD_TEST_BY,
	PINFOLD_TEST_PROGRAM,
	PINFOLD_TEST_SUBCOMMAND,
	PINFOLD_TEST_ARGS,
	PINFOLD_TEST_HOST,
	PINFOLD_TEST_PATH,
	PINFOLD_TESTS
};

extern const char *const pinfold_test_names[PINFOLD_TESTS + 1];

/*
 * Each test that is present must pass, and a test passes if any of its values matches. Starts
 * out zeroed.
 */
struct pinfold_condition {
	unsigned int present; /* a bit for each test */
	unsigned int words[PINFOLD_TEST_RULE]; /* a bit for each word */
	struct pinfold_strv patterns[PINFOLD_TESTS];
	struct pinfold_hosts hosts;
	size_t cost; /* the most patterns that one record is matched against */
};

/* A record, with the properties that conditions test computed once for all of them. */
struct pinfold_observation {
	const struct pinfold_entry *entry;
	unsigned int words[PINFOLD_TEST_RULE];
	bool has_host;
	struct pinfold_host host;
	uint16_t port;
	const char *command; /* of an exec: the argument that names the program, or its script */
};

void pinfold_observation_init(struct pinfold_observation *seen, const struct pinfold_entry *entry,
			      const struct pinfold_hosts *models);

/* Adds a value to a test. Variables in a path are expanded from @facts. */
int pinfold_condition_add(struct pinfold_condition *condition, enum pinfold_test test,
			  const char *value, const struct pinfold_facts *facts,
			  struct pinfold_error *err);
void pinfold_condition_release(struct pinfold_condition *condition);

bool pinfold_condition_holds(const struct pinfold_condition *condition,
			     const struct pinfold_observation *seen);
/* Returns a bit for each op with which an allowed record can meet @condition. */
unsigned int pinfold_condition_allowed_ops(const struct pinfold_condition *condition);

#endif
