// SPDX-License-Identifier: GPL-2.0-or-later
#include "detect/condition.h"

#include <fnmatch.h>

#include "rules/glob.h"
#include "rules/pattern.h"
#include "git/options.h"
#include "util/text.h"

#define VALUE_MAX 256

#define BIT(number) (1U << (number))

enum peer {
	PEER_OWN,
	PEER_SOCKET,
	PEER_MODEL,
	PEER_OTHER
};

const char *const pinfold_test_names[] = {
	"op",	   "verdict",	 "is",	 "peer", "rule", "by",
	"program", "subcommand", "args", "host", "path", NULL,
};

/* The words of the "op" test come from the table of ops. */
static const struct {
	enum pinfold_test test;
	const char *word;
	unsigned int bits;
} words[] = {
	{ PINFOLD_TEST_VERDICT, "allow", BIT(PINFOLD_VERDICT_ALLOW) },
	{ PINFOLD_TEST_VERDICT, "deny", BIT(PINFOLD_VERDICT_DENY) },
	{ PINFOLD_TEST_VERDICT, "would-deny", BIT(PINFOLD_VERDICT_WOULD_DENY) },
	{ PINFOLD_TEST_IS, "watched", PINFOLD_RECORD_WATCHED },
	{ PINFOLD_TEST_IS, "dir", PINFOLD_RECORD_DIRECTORY },
	{ PINFOLD_TEST_IS, "socket_stdio", PINFOLD_RECORD_SOCKET_STDIO },
	{ PINFOLD_TEST_PEER, "own", BIT(PEER_OWN) },
	{ PINFOLD_TEST_PEER, "socket", BIT(PEER_SOCKET) },
	{ PINFOLD_TEST_PEER, "model", BIT(PEER_MODEL) },
	{ PINFOLD_TEST_PEER, "other", BIT(PEER_OTHER) },
};

/* Returns a bit for each op that @word stands for, and adds the valid words to @known. */
static unsigned int op_bits(const char *word, struct pinfold_strv *known)
{
	bool changes = !strcmp(word, "change");
	unsigned int bits = 0;

	_Static_assert(PINFOLD_OP_REQUEST < 32, "each op that a label attempts needs a bit");
	pinfold_strv_add(known, "change");
	for (unsigned int op = 0; op <= PINFOLD_OP_REQUEST; op++) {
		if (!pinfold_op_is(op, PINFOLD_CLASS_ATTEMPT))
			continue;
		if (changes ? pinfold_op_is_change(op) : !strcmp(word, pinfold_op_name(op)))
			bits |= BIT(op);
		pinfold_strv_add(known, pinfold_op_name(op));
	}
	return bits;
}

static enum peer peer_of(const struct pinfold_observation *seen, const struct pinfold_hosts *models)
{
	if (seen->entry->flags & PINFOLD_RECORD_OWN)
		return PEER_OWN;
	if (seen->has_host)
		return pinfold_hosts_find(models, &seen->host, seen->port) ? PEER_MODEL :
									     PEER_OTHER;
	return *seen->entry->target == '/' || *seen->entry->target == '@' ? PEER_SOCKET :
									    PEER_OTHER;
}

static bool is_interpreter(const char *name)
{
	static const char *const patterns[] = { "sh",  "bash", "dash",	  "zsh",   "node*",
						"bun", "deno", "python*", "perl*", "ruby*" };

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

/*
 * Returns the argument that names the command. For a script, the kernel records an exec of its
 * interpreter, so this is the script's name.
 */
static const char *command_of(const struct pinfold_entry *entry)
{
	if (!entry->argv_size)
		return "";
	if (!is_interpreter(basename(entry->target)))
		return entry->argv;
	pinfold_entry_for_each_arg(argument, entry) {
		/* After -c, -lc or -e comes inline code, not the name of a script. */
		if (!fnmatch("-[!-]*[ce]", argument, 0) || !fnmatch("-[ce]", argument, 0))
			break;
		if (argument != entry->argv && *argument != '-')
			return argument;
	}
	return entry->argv;
}

void pinfold_observation_init(struct pinfold_observation *seen, const struct pinfold_entry *entry,
			      const struct pinfold_hosts *models)
{
	bool has_peer = pinfold_op_is(entry->op, PINFOLD_CLASS_CONNECTION);

	seen->entry = entry;
	seen->command = entry->op == PINFOLD_OP_EXEC ? command_of(entry) : "";
	seen->has_host = has_peer && pinfold_entry_peer(entry, &seen->host, &seen->port);
	seen->words[PINFOLD_TEST_OP] = pinfold_op_is(entry->op, PINFOLD_CLASS_ATTEMPT) ?
					       BIT(entry->op) :
					       0;
	seen->words[PINFOLD_TEST_VERDICT] = BIT(entry->verdict);
	seen->words[PINFOLD_TEST_IS] = entry->flags;
	seen->words[PINFOLD_TEST_PEER] = has_peer ? BIT(peer_of(seen, models)) : 0;
}

static int add_word(struct pinfold_condition *condition, enum pinfold_test test, const char *word,
		    struct pinfold_error *err)
{
	struct pinfold_strv known __strv = {};
	unsigned int bits = test == PINFOLD_TEST_OP ? op_bits(word, &known) : 0;
	char *list __free = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (words[i].test != test)
			continue;
		bits |= strcmp(words[i].word, word) ? 0 : words[i].bits;
		pinfold_strv_add(&known, words[i].word);
	}
	condition->words[test] |= bits;
	if (bits)
		return 0;
	list = pinfold_strv_join(&known, ", ");
	return pinfold_error_set(err, "unknown value '%s' for '%s'; expected one of: %s", word,
				 pinfold_test_names[test], list);
}

static int add_path(struct pinfold_condition *condition, const char *value,
		    const struct pinfold_facts *facts, struct pinfold_error *err)
{
	struct pinfold_strv parsed __strv = {};

	if (pinfold_pattern_parse(value, PINFOLD_RULE_WATCH, &parsed, err))
		return -1;
	condition->cost += parsed.count;
	pinfold_strv_for_each(pattern, &parsed)
		pinfold_pattern_resolve(pattern, facts, false,
					&condition->patterns[PINFOLD_TEST_PATH]);
	return 0;
}

int pinfold_condition_add(struct pinfold_condition *condition, enum pinfold_test test,
			  const char *value, const struct pinfold_facts *facts,
			  struct pinfold_error *err)
{
	const char *fault;

	if (strlen(value) > VALUE_MAX)
		return pinfold_error_set(err, "a value has at most %d bytes", VALUE_MAX);
	condition->present |= BIT(test);
	if (test < PINFOLD_TEST_RULE)
		return add_word(condition, test, value, err);
	if (test == PINFOLD_TEST_PATH)
		return add_path(condition, value, facts, err);
	condition->cost++;
	if (test != PINFOLD_TEST_HOST) {
		pinfold_strv_add(&condition->patterns[test], value);
		return 0;
	}
	fault = pinfold_hosts_add(&condition->hosts, "", value);
	return fault ? pinfold_error_set(err, "'%s': %s", value, fault) : 0;
}

void pinfold_condition_release(struct pinfold_condition *condition)
{
	for (int test = 0; test < PINFOLD_TESTS; test++)
		pinfold_strv_clear(&condition->patterns[test]);
	pinfold_hosts_release(&condition->hosts);
}

static bool matches_path(const struct pinfold_strv *patterns, const char *path)
{
	pinfold_strv_for_each(pattern, patterns)
		if (pinfold_glob_match(pattern, path, PINFOLD_GLOB_FOLD) >= 0)
			return true;
	return false;
}

static bool matches_argument(const struct pinfold_strv *patterns, const struct pinfold_entry *entry)
{
	pinfold_entry_for_each_arg(argument, entry)
		if (argument != entry->argv && pinfold_strv_matches(patterns, argument, 0))
			return true;
	return false;
}

/* Goes by git's options, which other tools with subcommands tend to copy. */
static bool matches_subcommand(const struct pinfold_strv *patterns,
			       const struct pinfold_observation *seen)
{
	bool skip = false, begun = false;

	pinfold_entry_for_each_arg(argument, seen->entry) {
		if (!begun) {
			begun = argument == seen->command;
			continue;
		}
		if (!skip && *argument != '-')
			return pinfold_strv_matches(patterns, argument, 0);
		skip = !skip && pinfold_git_option_takes_value(argument);
	}
	return false;
}

static bool passes(const struct pinfold_condition *condition, enum pinfold_test test,
		   const struct pinfold_observation *seen)
{
	const struct pinfold_strv *patterns = &condition->patterns[test];
	const struct pinfold_entry *entry = seen->entry;

	switch (test) {
	case PINFOLD_TEST_RULE:
		return pinfold_strv_matches(patterns, entry->rule, 0);
	case PINFOLD_TEST_BY:
		return pinfold_strv_matches(patterns, basename(entry->exe), 0);
	case PINFOLD_TEST_PROGRAM:
		/* Try both the file that symlinks led to and the name that was typed. */
		return entry->op == PINFOLD_OP_EXEC &&
		       (pinfold_strv_matches(patterns, basename(entry->target), 0) ||
			pinfold_strv_matches(patterns, basename(seen->command), 0));
	case PINFOLD_TEST_SUBCOMMAND:
		return matches_subcommand(patterns, seen);
	case PINFOLD_TEST_ARGS:
		return matches_argument(patterns, entry);
	case PINFOLD_TEST_HOST:
		return seen->has_host &&
		       pinfold_hosts_find(&condition->hosts, &seen->host, seen->port);
	case PINFOLD_TEST_PATH:
		return matches_path(patterns, pinfold_entry_subject(entry));
	default:
		return condition->words[test] & seen->words[test];
	}
}

bool pinfold_condition_holds(const struct pinfold_condition *condition,
			     const struct pinfold_observation *seen)
{
	for (unsigned int left = condition->present; left; left &= left - 1)
		if (!passes(condition, __builtin_ctz(left), seen))
			return false;
	return true;
}

unsigned int pinfold_condition_allowed_ops(const struct pinfold_condition *condition)
{
	if (condition->present & BIT(PINFOLD_TEST_VERDICT) &&
	    !(condition->words[PINFOLD_TEST_VERDICT] & BIT(PINFOLD_VERDICT_ALLOW)))
		return 0;
	return condition->present & BIT(PINFOLD_TEST_OP) ? condition->words[PINFOLD_TEST_OP] : ~0U;
}
