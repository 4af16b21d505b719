// SPDX-License-Identifier: GPL-2.0-only
/* A ClientHello is accepted only once all of it is there. */
#include <assert.h>

#include "proxy/tls.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct pinfold_tls_hello hello;
	int length = pinfold_tls_parse_hello(data, size, &hello);

	if (length > 0) {
		assert(length <= (int)size && hello.name_length <= sizeof(hello.name));
		assert(pinfold_tls_parse_hello(data, length - 1, &hello) == PINFOLD_PARSE_MORE);
	}
	return 0;
}
