// SPDX-License-Identifier: GPL-2.0-only
/* Whatever HTTP head is accepted is still one head, with the same framing, once it is rewritten. */
#include <assert.h>

#include "http/http.h"
#include "proxy/target.h"

static void request(const char *data, size_t size, struct evbuffer *out)
{
	struct pinfold_http_request head, again;
	struct pinfold_target target;
	int length = pinfold_http_parse_request(data, size, &head);

	assert(length <= (int)size);
	if (length <= 0 || head.connect || !pinfold_target_parse(&target, head.authority, 80))
		return;
	pinfold_http_write_request(out, &head, "");
	size = evbuffer_get_length(out);
	length = pinfold_http_parse_request((char *)evbuffer_pullup(out, -1), size, &again);
	assert(length == (int)size && again.body == head.body && again.chunked == head.chunked);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct evbuffer *out = evbuffer_new();
	struct pinfold_http_response response;
	uint64_t chunk;

	request(data, size, out);
	if (pinfold_http_parse_response(data, size, &response) > 0)
		pinfold_http_write_response(out, &response);
	assert(pinfold_http_parse_chunk(data, size, &chunk) <= (int)size);
	assert(pinfold_http_parse_trailer(data, size) <= (int)size);
	evbuffer_free(out);
	return 0;
}
