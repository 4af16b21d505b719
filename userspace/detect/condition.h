/* SPDX-License-Identifier: GPL-2.0-only */
/* A test of one record. */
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

/* Every test that is present must pass, and any one of its values will do. Starts out zeroed. */
struct pinfold_condition {
	unsigned int present; /* a bit for each test */
	unsigned int words[PINFOLD_TEST_RULE]; /* a bit for each word */
	struct pinfold_strv patterns[PINFOLD_TESTS];
	struct pinfold_hosts hosts;
	size_t cost; /* the patterns that a record may have to be tried against */
};

/* A record, with what many conditions ask about it worked out once. */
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

/* Adds a value to a test. @facts gives the variables in a path their meaning. */
int pinfold_condition_add(struct pinfold_condition *condition, enum pinfold_test test,
			  const char *value, const struct pinfold_facts *facts,
			  struct pinfold_error *err);
void pinfold_condition_release(struct pinfold_condition *condition);

bool pinfold_condition_holds(const struct pinfold_condition *condition,
			     const struct pinfold_observation *seen);
/* A bit for each op that an allowed record must have one of, for the condition to hold. */
unsigned int pinfold_condition_allowed_ops(const struct pinfold_condition *condition);

#endif
