// SPDX-License-Identifier: GPL-2.0-only
/* Whatever an upstream proxy answers, in either dialect. */
#include <assert.h>

#include "proxy/upstream.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct pinfold_upstream upstream = { .login = "login", .login_length = 5 };
	struct pinfold_target target;

	assert(pinfold_target_set(&target, "a.test", 443));
	for (upstream.kind = PINFOLD_UPSTREAM_HTTP; upstream.kind <= PINFOLD_UPSTREAM_SOCKS;
	     upstream.kind++) {
		struct evbuffer *in = evbuffer_new(), *out = evbuffer_new();
		struct pinfold_error err;
		int stage = 0;

		assert(!pinfold_upstream_negotiate(&upstream, &target, &stage, in, out, &err));
		evbuffer_add(in, data, size);
		pinfold_upstream_negotiate(&upstream, &target, &stage, in, out, &err);
		evbuffer_free(in);
		evbuffer_free(out);
	}
	return 0;
}
