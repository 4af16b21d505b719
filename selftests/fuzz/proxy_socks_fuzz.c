// SPDX-License-Identifier: GPL-2.0-only
/* A target that came by SOCKS means the same when its text is read as an HTTP authority. */
#include <assert.h>
#include <string.h>

#include "proxy/socks.h"
#include "proxy/target.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct pinfold_socks_message message;
	struct pinfold_target target, again;
	bool open;
	int length = pinfold_socks_parse_greeting(data, size, &open);

	if (length <= 0 ||
	    pinfold_socks_parse_message(data + length, size - length, &message) <= 0 ||
	    !pinfold_target_set(&target, message.host, message.port))
		return 0;
	assert(pinfold_target_parse(&again,
				    (struct pinfold_span){ target.text, strlen(target.text) }, 0));
	assert(!strcmp(again.text, target.text));
	return 0;
}
