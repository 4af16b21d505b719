// SPDX-License-Identifier: GPL-2.0-only
/* All that the loader and the recorder do with a client's bytes. */
#include <assert.h>
#include <fcntl.h>

#include "audit/convert.h"
#include "control/request.h"
#include "recorder/json.h"
#include "util/alloc.h"

static void check_start_record(const struct pinfold_request *request)
{
	struct pinfold_buffer scratch __buffer = {}, line __buffer = {};
	struct pinfold_strv secrets __strv = {};
	json_auto_t *settings = pinfold_json_load_bounded(request->settings ?: "");
	json_auto_t *about = pinfold_json_load_bounded(request->about);
	json_auto_t *stored = NULL;
	struct pinfold_entry entry;
	json_t *secret;
	size_t i;

	if (!json_is_object(about))
		return;
	json_array_foreach(json_object_get(settings, "secrets"), i, secret)
		pinfold_strv_add(&secrets, json_string_value(secret) ?: "");
	pinfold_convert_mask(about, &secrets);
	pinfold_entry_from_json(&entry, about, &scratch);
	entry.seq = 0;
	pinfold_entry_write(&entry, &line);
	assert(memchr(line.data, '\n', line.length) == line.data + line.length - 1);
	stored = json_loadb(line.data, line.length, JSON_REJECT_DUPLICATES, NULL);
	assert(stored);
}

static void check_rulebook(const char *text)
{
	struct pinfold_rulebook book __cleanup(pinfold_rulebook_release) = {};
	json_auto_t *json = pinfold_json_load_bounded(text);
	struct pinfold_error err;

	if (json && !pinfold_rulebook_from_json(&book, json, &err))
		assert(pinfold_rulebook_explain(&book, PINFOLD_OP_WRITE, PINFOLD_CAUSE_PROTECT,
						"/home/dev/.zshrc")
			       .rule);
}

/* The first byte says how many descriptors came with the rest. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pinfold_request request __cleanup(pinfold_request_clear) = {};
	struct pinfold_stream stream __rpc_stream = { .fd = -1, .limits = PINFOLD_REQUEST_LIMITS };
	struct pinfold_message message __rpc_message = {};
	struct pinfold_error err;

	if (!size)
		return 0;
	for (int i = 0; i < data[0] % 4; i++)
		*pinfold_append(stream.in_fds.items, stream.in_fds.count) = open("/", O_PATH);
	pinfold_buffer_add(&stream.in, data + 1, size - 1);
	if (pinfold_stream_get(&stream, &message, &err) <= 0 ||
	    pinfold_request_parse(&request, &message, &err))
		return 0;
	assert(!request.contents.table == !request.rulebook);
	if (request.label_name)
		pinfold_label_name_check(request.label_name, &err);
	if (request.about)
		check_start_record(&request);
	if (request.rulebook)
		check_rulebook(request.rulebook);
	return 0;
}
