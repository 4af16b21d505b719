// SPDX-License-Identifier: GPL-2.0-or-later
#include "compiler/compile.h"

#include <string.h>

#include "../../kmod/dfa.h"
#include "compiler/automaton.h"
#include "compiler/cache.h"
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

/* network.after_taint opens nothing. An address outlasts a taint only if both lists cover it. */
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

static void too_complex(struct pinfold_error *err)
{
	pinfold_error_set(
		err,
		"the policy's patterns are too complex: the limit is %d matcher states; use fewer patterns that begin with '**/' or have several wildcards",
		PINFOLD_STATES_MAX);
}

static void pack_row(const struct pinfold_automaton *dfa, size_t state, __u16 *row)
{
	const __u16 usual = dfa->usual.at[state];

	for (size_t class = 0; class < dfa->classes; class ++)
		row[class] = usual;
	for (size_t i = pinfold_automaton_first_edge(dfa, state); i < dfa->ends.at[state]; i++)
		row[(uint8_t)dfa->edges.at[i]] = dfa->edges.at[i] >> PINFOLD_CLASS_BITS;
}

static struct pinfold_table *pack(const struct pinfold_automaton *dfa, bool passes, size_t *size)
{
	size_t words = dfa->rights.count * (dfa->classes + (passes ? 2 : 1));
	struct pinfold_table *table;
	__u16 *word;

	*size = sizeof(*table) + words * sizeof(*word);
	table = pinfold_alloc(1, *size);
	table->magic = PINFOLD_TABLE_MAGIC;
	table->version = PINFOLD_TABLE_VERSION;
	table->flags = passes ? PINFOLD_TABLE_PASSES : 0;
	table->states = dfa->rights.count;
	table->classes = dfa->classes;
	memcpy(table->class_of, dfa->class_of, sizeof(table->class_of));
	word = (void *)(table + 1);
	for (size_t i = 0; i < dfa->rights.count; i++)
		*word++ = dfa->rights.at[i];
	for (size_t state = 0; state < dfa->rights.count; state++, word += dfa->classes)
		pack_row(dfa, state, word);
	for (size_t i = 0; passes && i < dfa->rights.count; i++)
		*word++ = dfa->rights.at[i] >> PINFOLD_DFA_NUMBER_BITS;
	return table;
}

/* Returns a table with no addresses, or NULL if it would be too large. */
static struct pinfold_table *compile_paths(const struct pinfold_rulebook *book, bool lean,
					   const char *cache, size_t *size)
{
	struct pinfold_cache_entry entry __cleanup(pinfold_cache_release) = {};
	struct pinfold_automaton dfa __cleanup(pinfold_automaton_release) = {};
	struct pinfold_nfa nfa __cleanup(pinfold_nfa_release) = {};
	struct pinfold_table *table;

	if (cache)
		pinfold_cache_locate(&entry, cache, book, lean);
	table = pinfold_cache_get(&entry, size);
	if (table || !pinfold_nfa_build(&nfa, book) || !pinfold_automaton_build(&dfa, &nfa, lean))
		return table;
	pinfold_automaton_minimise(&dfa);
	if (dfa.rights.count > PINFOLD_STATES_MAX)
		return NULL;
	table = pack(&dfa, !lean, size);
	pinfold_cache_put(&entry, table, *size);
	return table;
}

static struct pinfold_table *insert_addresses(struct pinfold_table *table, size_t *size,
					      const struct addresses *addresses)
{
	size_t added = addresses->count * sizeof(*addresses->at);
	struct pinfold_address *address;

	table = pinfold_resize(table, 1, *size + added);
	address = (void *)(table + 1);
	memmove(address + addresses->count, address, *size - sizeof(*table));
	for (size_t i = 0; i < addresses->count; i++)
		address[i] = addresses->at[i];
	table->addresses = addresses->count;
	*size += added;
	return table;
}

static void release_addresses(struct addresses *list)
{
	free(list->at);
}

struct pinfold_table *pinfold_table_compile(const struct pinfold_policy *policy,
					    const struct pinfold_rulebook *book,
					    const struct pinfold_compile_options *options,
					    size_t *size, struct pinfold_error *err)
{
	static const struct pinfold_compile_options defaults;
	struct addresses addresses __cleanup(release_addresses) = {};
	struct pinfold_table *table;

	options = options ?: &defaults;
	if (list_addresses(&addresses, policy, options->proxy_port, err))
		return NULL;
	table = compile_paths(book, policy->mode == PINFOLD_MODE_ENFORCE && !options->ask,
			      options->cache, size);
	if (table)
		table = insert_addresses(table, size, &addresses);
	if (!table || *size > PINFOLD_TABLE_MAX) {
		free(table);
		too_complex(err);
		return NULL;
	}
	table->mode = policy->mode;
	table->flags |= (policy->exec_list ? PINFOLD_TABLE_EXEC_LIST : 0) |
			(policy->narrow ? PINFOLD_TABLE_NARROW : 0) |
			(options->ask ? PINFOLD_TABLE_ASK : 0) |
			(options->keep ? PINFOLD_TABLE_KEEP | PINFOLD_TABLE_HOLD : 0);
	return table;
}
