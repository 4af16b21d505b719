// SPDX-License-Identifier: GPL-2.0-only
/* The inspector passes bytes on unchanged, and finds the same however they are split. */
#include <assert.h>
#include <string.h>

#include "proxy/inspect.h"

static enum pinfold_finding drain(struct pinfold_inspector *inspector, struct pinfold_flow *flow)
{
	enum pinfold_finding finding = PINFOLD_FINDING_NONE;
	size_t waiting;

	while (!finding && (waiting = evbuffer_get_length(flow->in))) {
		if (flow->cleared) {
			flow->cleared -= evbuffer_remove_buffer(flow->in, flow->out,
								MIN(waiting, flow->cleared));
			continue;
		}
		finding = pinfold_inspect_flow(inspector, flow);
		if (!flow->cleared && evbuffer_get_length(flow->in) == waiting)
			break;
	}
	return finding;
}

static enum pinfold_finding inspect(const char *data, size_t size, size_t step)
{
	struct pinfold_flow flow = { .in = evbuffer_new(), .out = evbuffer_new() };
	enum pinfold_finding finding = PINFOLD_FINDING_NONE;
	struct pinfold_target allowed;
	struct pinfold_inspector inspector = { .allowed = &allowed };
	size_t passed;

	assert(pinfold_target_set(&allowed, "a.test", 80));
	for (size_t at = 0; at < size && !finding; at += step) {
		evbuffer_add(flow.in, data + at, MIN(step, size - at));
		finding = drain(&inspector, &flow);
	}
	passed = evbuffer_get_length(flow.out);
	assert(passed <= size && (!passed || !memcmp(evbuffer_pullup(flow.out, -1), data, passed)));
	evbuffer_free(flow.in);
	evbuffer_free(flow.out);
	return finding;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	assert(inspect(data, size, size) == inspect(data, size, 1 + size / 64));
	return 0;
}
