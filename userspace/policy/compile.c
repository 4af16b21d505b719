// SPDX-License-Identifier: GPL-2.0-only
#include "policy/compile.h"

#include <string.h>

#include "policy/automaton.h"
#include "util/alloc.h"

struct addresses {
	struct pinfold_address *at;
	size_t count;
};

/* One for each network and range of ports of @rule. */
static void add_addresses(struct addresses *list, const struct pinfold_host_rule *rule,
			  unsigned int flags)
{
	static const uint16_t web_ports[] = { 80, 443 };
	uint8_t networks[2][16];

	for (size_t i = pinfold_host_rule_networks(rule, networks); i--;) {
		for (size_t j = 0; j < (rule->first_port ? 1 : ARRAY_SIZE(web_ports)); j++) {
			struct pinfold_address *address = pinfold_append(list->at, list->count);

			memcpy(address->address, networks[i], sizeof(address->address));
			address->prefix = rule->host.is_address ? rule->prefix : 128;
			address->first_port = rule->first_port ?: web_ports[j];
			address->last_port = rule->last_port ?: web_ports[j];
			address->flags = flags;
		}
	}
}

/* Narrows @a to what @b covers too. False if that is nothing. */
static bool intersect(struct pinfold_address *a, const struct pinfold_address *b)
{
	const struct pinfold_address *wider = a->prefix < b->prefix ? a : b;
	const struct pinfold_address *narrower = wider == a ? b : a;
	struct pinfold_host_rule rule = { .host.is_address = true, .prefix = wider->prefix };
	struct pinfold_hosts hosts = { &rule, 1 };

	memcpy(rule.host.address, wider->address, sizeof(wider->address));
	if (!pinfold_hosts_find_address(&hosts, narrower->address, 80))
		return false;
	memmove(a->address, narrower->address, sizeof(a->address));
	a->prefix = narrower->prefix;
	if (b->first_port > a->first_port)
		a->first_port = b->first_port;
	if (b->last_port < a->last_port)
		a->last_port = b->last_port;
	return a->first_port <= a->last_port;
}

/* network.after_taint opens nothing by itself: what lasts is what both lists cover. */
static void add_lasting(struct addresses *list, const struct pinfold_hosts *hosts)
{
	struct addresses lasting = {};
	size_t allowed = list->count;

	for (size_t i = 0; i < hosts->count; i++)
		add_addresses(&lasting, &hosts->rules[i], PINFOLD_ADDRESS_LASTING);
	for (size_t i = 0; i < lasting.count && list->count <= PINFOLD_ADDRESSES_MAX; i++) {
		for (size_t j = 0; j < allowed; j++) {
			struct pinfold_address both = lasting.at[i];

			if (intersect(&both, &list->at[j]))
				*pinfold_append(list->at, list->count) = both;
		}
	}
	free(lasting.at);
}

static int list_addresses(struct addresses *list, const struct pinfold_policy *policy,
			  uint16_t proxy_port, struct pinfold_error *err)
{
	struct pinfold_host_rule proxy = { .prefix = 128,
					   .first_port = proxy_port,
					   .last_port = proxy_port };

	for (size_t i = 0; i < policy->hosts.count; i++) {
		const struct pinfold_host_rule *rule = &policy->hosts.rules[i];

		add_addresses(list, rule,
			      rule->model && policy->lasting_model ? PINFOLD_ADDRESS_LASTING : 0);
	}
	add_lasting(list, &policy->lasting);
	if (proxy_port && !pinfold_host_parse(&proxy.host, "127.0.0.1"))
		add_addresses(list, &proxy, PINFOLD_ADDRESS_PROXY | PINFOLD_ADDRESS_LASTING);
	if (list->count > PINFOLD_ADDRESSES_MAX)
		return pinfold_error_set(
			err,
			"the policy has more than %d address rules (an address with no port counts twice); use networks such as 192.0.2.0/24",
			PINFOLD_ADDRESSES_MAX);
	return 0;
}

static size_t table_size(const struct pinfold_automaton *dfa, const struct addresses *addresses)
{
	return sizeof(struct pinfold_table) + addresses->count * sizeof(*addresses->at) +
	       (dfa->rights.count + dfa->next.count) * sizeof(__u16);
}

static int build_automaton(struct pinfold_automaton *dfa, const struct pinfold_rulebook *book,
			   const struct addresses *addresses, bool lean, struct pinfold_error *err)
{
	__cleanup(pinfold_nfa_release) struct pinfold_nfa nfa = {};

	if (pinfold_nfa_build(&nfa, book) && pinfold_automaton_build(dfa, &nfa, lean)) {
		pinfold_automaton_minimise(dfa);
		if (dfa->rights.count <= PINFOLD_STATES_MAX &&
		    table_size(dfa, addresses) <= PINFOLD_TABLE_MAX)
			return 0;
	}
	return pinfold_error_set(
		err,
		"the policy's patterns are too complex: the limit is %d matcher states; use fewer patterns that begin with '**/' or have several wildcards",
		PINFOLD_STATES_MAX);
}

static struct pinfold_table *pack(const struct pinfold_automaton *dfa,
				  const struct addresses *addresses)
{
	struct pinfold_table *table = pinfold_alloc(1, table_size(dfa, addresses));
	struct pinfold_address *address = (void *)(table + 1);
	__u16 *word = (void *)(address + addresses->count);

	table->magic = PINFOLD_TABLE_MAGIC;
	table->version = PINFOLD_TABLE_VERSION;
	table->states = dfa->rights.count;
	table->classes = dfa->classes;
	table->addresses = addresses->count;
	memcpy(table->class_of, dfa->class_of, sizeof(table->class_of));
	for (size_t i = 0; i < addresses->count; i++)
		address[i] = addresses->at[i];
	for (size_t i = 0; i < dfa->rights.count; i++)
		*word++ = dfa->rights.at[i];
	for (size_t i = 0; i < dfa->next.count; i++)
		*word++ = dfa->next.at[i];
	return table;
}

struct pinfold_table *pinfold_table_compile(const struct pinfold_policy *policy,
					    const struct pinfold_rulebook *book,
					    const struct pinfold_compile_options *options,
					    size_t *size, struct pinfold_error *err)
{
	__cleanup(pinfold_automaton_release) struct pinfold_automaton dfa = {};
	bool ask = options && options->ask;
	struct pinfold_table *table = NULL;
	struct addresses addresses = {};

	if (!list_addresses(&addresses, policy, options ? options->proxy_port : 0, err) &&
	    !build_automaton(&dfa, book, &addresses, policy->mode == PINFOLD_MODE_ENFORCE && !ask,
			     err)) {
		table = pack(&dfa, &addresses);
		table->mode = policy->mode;
		table->flags = (policy->exec_list ? PINFOLD_TABLE_EXEC_LIST : 0) |
			       (policy->narrow ? PINFOLD_TABLE_NARROW : 0) |
			       (ask ? PINFOLD_TABLE_ASK : 0);
		*size = table_size(&dfa, &addresses);
	}
	free(addresses.at);
	return table;
}
