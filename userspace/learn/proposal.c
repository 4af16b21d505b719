// SPDX-License-Identifier: GPL-2.0-or-later
#include "learn/proposal.h"

#include <netinet/in.h>

#include "audit/entry.h"
#include "survey/logged_rules.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define DNS_PORT 53

struct learner {
	struct pinfold_proposal *proposal;
	struct pinfold_logged_rules logged;
	bool begun;
	char *workspace; /* as a policy spells it */
	const struct pinfold_entry *entry;
};

static void learner_release(struct learner *learner)
{
	pinfold_logged_rules_release(&learner->logged);
	free(learner->workspace);
}

/* Writes the home as "~", so that logs from different homes give the same policy. */
static char *spell(const struct learner *learner, const char *path)
{
	const char *home = pinfold_facts_get(&learner->logged.facts, PINFOLD_FACT_HOME);
	const char *rest = home && home[1] ? pinfold_path_within(path, home) : NULL;

	return rest ? pinfold_format("~%s", rest) : pinfold_strdup(path);
}

static void note(struct learner *learner, enum pinfold_topic topic, const char *what)
{
	learner->proposal->unlisted += !pinfold_needs_add(&learner->proposal->needs[topic], what,
							  basename(learner->entry->exe));
}

static void withhold(struct learner *learner, const char *subject, const char *why)
{
	char *spelt __free = spell(learner, subject);
	char *line __free = pinfold_format("%s %s: %s", pinfold_entry_op_name(learner->entry),
					   spelt, why);

	note(learner, PINFOLD_TOPIC_WITHHELD, line);
}

/* Logs write a byte that isn't UTF-8 as \xNN, so such text may not be the file's real name. */
static bool is_exact(const char *text)
{
	char *escaped __free = pinfold_text_escape(text);

	return !strstr(escaped, "\\x") && !strstr(text, "/../") &&
	       !pinfold_text_ends(text, "/..") && !strstr(text, "//") && !strstr(text, "/./") &&
	       !pinfold_text_ends(text, "/.");
}

/*
 * Returns the name of a rule that guards, protects or denies @path. The record isn't enough,
 * since it names only the rule that stopped its own op.
 */
static const char *restriction(const struct learner *learner, const char *path, bool folder)
{
	char *name __free = pinfold_format("%s%s", path, folder ? "/" : "");

	for (size_t i = 0; i < learner->logged.book.count; i++) {
		const struct pinfold_rule *rule = learner->logged.book.rules[i];

		if (rule->kind >= PINFOLD_RULE_GUARD && pinfold_rule_matches(rule, name))
			return rule->name;
	}
	return NULL;
}

static bool is_covered(const struct pinfold_needs *needs, const char *path)
{
	for (size_t i = 0; i < needs->count; i++)
		if (pinfold_path_within(path, needs->at[i].what))
			return true;
	return false;
}

static void learn_path(struct learner *learner, enum pinfold_topic topic, const char *subject)
{
	const char *home = pinfold_facts_get(&learner->logged.facts, PINFOLD_FACT_HOME);
	struct pinfold_needs *needs = &learner->proposal->needs[topic];
	const struct pinfold_entry *entry = learner->entry;
	char *path __free = spell(learner, subject);
	size_t widest = *subject == '/' ? pinfold_path_widest(path, learner->workspace) : 0;
	const char *rule = NULL;
	char *slash;

	/* Matching is slow, so skip it for a path that the proposal already covers. */
	if (!is_covered(needs, path))
		rule = restriction(learner, subject, entry->flags & PINFOLD_RECORD_DIRECTORY);
	if (rule || !widest || (home && pinfold_path_within(home, subject))) {
		withhold(learner, subject, rule ?: "too wide to grant");
		return;
	}
	/* The name of a new or a removed file is often temporary, so grant its folder. */
	for (bool climb = pinfold_op_is(entry->op, PINFOLD_CLASS_NAME); climb || !is_exact(path);
	     climb = false) {
		slash = strrchr(path + widest, '/');
		if (!slash)
			break;
		*slash = '\0';
	}
	if (!is_exact(path) || entry->flags & PINFOLD_RECORD_TRUNCATED)
		withhold(learner, subject, "the log doesn't have its exact name");
	else
		learner->proposal->unlisted += !pinfold_needs_add_path(needs, path, widest,
								       basename(entry->exe));
}

static void learn_change(struct learner *learner)
{
	const struct pinfold_entry *entry = learner->entry;
	const char *const ends[] = { entry->target, entry->source };

	/* A rename's record has the verdict on only one of its paths. Both may be closed. */
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (ends[i] == pinfold_entry_subject(entry) ||
		    (*ends[i] == '/' &&
		     !pinfold_rulebook_find(&learner->logged.book, PINFOLD_RULE_WRITE, ends[i])))
			learn_path(learner, PINFOLD_TOPIC_WRITE, ends[i]);
}

static bool is_link_local(const struct pinfold_host *host)
{
	struct in6_addr address;

	memcpy(&address, host->address, sizeof(address));
	return host->is_address &&
	       (IN6_IS_ADDR_LINKLOCAL(&address) || pinfold_text_starts(host->name, "169.254."));
}

static void learn_host(struct learner *learner, const struct pinfold_host *host, uint16_t port)
{
	bool ipv6 = strchr(host->name, ':');
	bool loopback = !strcmp(host->name, "127.0.0.1") || !strcmp(host->name, "::1");
	const char *target = learner->entry->target;
	char *text __free = NULL;

	if (port == DNS_PORT) {
		withhold(learner, target, "a label has no DNS; its proxy looks names up");
	} else if (!port || is_link_local(host)) {
		withhold(learner, target, port ? "a link-local address" : "it has no port");
	} else if (!host->is_address && strcmp(host->name, "localhost") &&
		   (port == 80 || port == 443)) {
		note(learner, PINFOLD_TOPIC_HOSTS, host->name);
	} else {
		text = pinfold_format(ipv6 && !loopback ? "[%s]:%u" : "%s:%u",
				      loopback ? "localhost" : host->name, port);
		note(learner, PINFOLD_TOPIC_HOSTS, text);
	}
}

/* For sockets and programs, which are granted by their exact name and never merged. */
static void learn_name(struct learner *learner, enum pinfold_topic topic)
{
	const char *target = learner->entry->target, *rule = restriction(learner, target, false);
	char *name __free = spell(learner, target);

	if (rule || !*target || !strchr("/@", *target) || !is_exact(target))
		withhold(learner, target, rule ?: "the log doesn't have its exact name");
	else
		note(learner, topic, name);
}

static void learn_refusal(struct learner *learner)
{
	const struct pinfold_entry *entry = learner->entry;
	bool closed = !strcmp(entry->rule, "base:closed");
	bool connects = entry->op == PINFOLD_OP_CONNECT &&
			(closed || !strcmp(entry->rule, "base:outside"));
	struct pinfold_host host;
	uint16_t port;

	if (connects && pinfold_entry_peer(entry, &host, &port))
		learn_host(learner, &host, port);
	else if (connects)
		learn_name(learner, PINFOLD_TOPIC_SOCKETS);
	else if (entry->op == PINFOLD_OP_EXEC && !strcmp(entry->rule, "exec:unlisted"))
		learn_name(learner, PINFOLD_TOPIC_PROGRAMS);
	else if (closed && pinfold_op_is_change(entry->op))
		learn_change(learner);
	else if (closed && pinfold_op_is(entry->op, PINFOLD_CLASS_READ))
		learn_path(learner, PINFOLD_TOPIC_READ, entry->target);
	else
		withhold(learner, pinfold_entry_subject(entry), entry->rule);
}

/* Called for each "start" record, since a file may hold several logs. */
static int begin(struct learner *learner, struct pinfold_error *err)
{
	const char *workspace;

	pinfold_logged_rules_release(&learner->logged);
	if (pinfold_logged_rules_load(&learner->logged, learner->entry->json, err))
		return -1;
	workspace = pinfold_facts_get(&learner->logged.facts, PINFOLD_FACT_WORKSPACE);
	free(learner->workspace);
	learner->workspace = workspace ? spell(learner, workspace) : NULL;
	learner->begun = true;
	pinfold_strv_add_unique(&learner->proposal->labels, learner->entry->label);
	pinfold_strv_for_each(name, &learner->logged.names)
		pinfold_strv_add_unique(&learner->proposal->extends, name);
	return 0;
}

int pinfold_proposal_add_log(struct pinfold_proposal *proposal, struct pinfold_log *log,
			     struct pinfold_error *err)
{
	struct pinfold_entry entry;
	struct learner learner __cleanup(learner_release) = { .proposal = proposal,
							      .entry = &entry };
	struct pinfold_buffer scratch __buffer = {};
	json_t *record;
	int more;

	while ((more = pinfold_log_next(log, &record, err)) > 0) {
		pinfold_entry_from_json(&entry, record, &scratch);
		if (entry.op == PINFOLD_OP_START && begin(&learner, err))
			return -1;
		if (!learner.begun)
			break;
		if (entry.op == PINFOLD_OP_GAP)
			proposal->lost += pinfold_json_integer(record, "count");
		else if (entry.op == PINFOLD_OP_ALERT)
			withhold(&learner, entry.target, entry.reason);
		else if (pinfold_entry_is_refusal(&entry))
			learn_refusal(&learner);
	}
	if (more < 0 || learner.begun)
		return more;
	return pinfold_error_set(
		err,
		"the log lacks its \"start\" record, which says where the home and the workspace are");
}

void pinfold_proposal_release(struct pinfold_proposal *proposal)
{
	pinfold_strv_clear(&proposal->labels);
	pinfold_strv_clear(&proposal->extends);
	for (int topic = 0; topic < PINFOLD_TOPICS; topic++)
		pinfold_needs_release(&proposal->needs[topic]);
}
