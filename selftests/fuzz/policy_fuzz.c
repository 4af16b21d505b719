// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes as a policy file: what is accepted must compile to a table that the kernel takes. */
#include <string.h>

#include "../../kmod/dfa.h"
#include "compiler/compile.h"
#include "reader/limits.h"
#include "reader/load.h"
#include "reader/merge.h"
#include "reader/print.h"
#include "reader/source.h"
#include "util/alloc.h"
#include "util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void compile(const struct pinfold_policy *policy)
{
	static const char *const paths[] = { "/", "/h/w/a", "/h/w/.git/", "/h/.ssh/id", "@a" };
	struct pinfold_rulebook book __cleanup(pinfold_rulebook_release) = {};
	struct pinfold_facts facts __cleanup(pinfold_facts_release) = {};
	const struct pinfold_compile_options options = { .ask = true, .proxy_port = 1 };
	struct pinfold_table *table __free = NULL;
	struct pinfold_error err;
	struct pinfold_dfa dfa;
	size_t size;

	pinfold_facts_add(&facts, PINFOLD_FACT_HOME, "/h");
	pinfold_facts_add(&facts, PINFOLD_FACT_WORKSPACE, "/h/w");
	for (size_t i = 0; i < policy->env_set.count; i++)
		free(pinfold_facts_substitute(&facts, policy->env_set.items[i].value));
	if (pinfold_policy_resolve(policy, &facts, &book, &err))
		return;
	table = pinfold_table_compile(policy, &book, &options, &size, &err);
	if (table && pinfold_dfa_verify(&dfa, table, size))
		abort();
	for (size_t i = 0; table && i < ARRAY_SIZE(paths); i++)
		if (pinfold_dfa_rights(&dfa, pinfold_dfa_walk(&dfa, table->start, paths[i])) !=
		    pinfold_rulebook_rights(&book, paths[i]))
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pinfold_source source __cleanup(pinfold_source_release) = {
		.path = pinfold_strdup("fuzz.yaml"),
		.name = pinfold_strdup("fuzz"),
	};
	struct pinfold_policy policy __cleanup(pinfold_policy_release) = {};
	struct pinfold_source *only = &source;
	const struct pinfold_sources sources = { &only, 1 };
	FILE *sink __fclose = fopen("/dev/null", "we");
	struct pinfold_error err;

	if (pinfold_source_read(&source, (const char *)data, size, &err) ||
	    pinfold_sources_merge(&sources, NULL, &policy, &err)) {
		/* A fault that only the merge can see is named by its rule. */
		if (!pinfold_text_starts(err.text, "fuzz.yaml:") &&
		    !pinfold_text_starts(err.text, "fuzz:"))
			abort();
		return 0;
	}
	if (pinfold_policy_print(&policy, sink, &err))
		abort();
	compile(&policy);
	return 0;
}
