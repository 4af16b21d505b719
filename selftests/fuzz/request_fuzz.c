// SPDX-License-Identifier: GPL-2.0-only
/* All that the daemon does with a client's bytes before the kernel sees them. */
#include <assert.h>

#include "audit/convert.h"
#include "control/request.h"

static void check_start_record(const struct pinfold_request *request)
{
	struct pinfold_buffer scratch __buffer = {}, line __buffer = {};
	struct pinfold_strv secrets __strv = {};
	json_auto_t *stored = NULL;
	struct pinfold_entry entry;
	json_t *secret;
	size_t i;

	json_array_foreach(request->secrets, i, secret)
		pinfold_strv_add(&secrets, json_string_value(secret));
	pinfold_convert_mask(request->about, &secrets);
	pinfold_entry_from_json(&entry, request->about, &scratch);
	entry.seq = 0;
	pinfold_entry_write(&entry, &line);
	assert(memchr(line.data, '\n', line.length) == line.data + line.length - 1);
	stored = json_loadb(line.data, line.length, JSON_REJECT_DUPLICATES, NULL);
	assert(stored);
}

static void check_rulebook(const char *text)
{
	struct pinfold_rulebook book __cleanup(pinfold_rulebook_release) = {};
	json_auto_t *json = json_loads(text, 0, NULL);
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
	static const int fds[] = { 3, 4, 5 };
	struct pinfold_error err;

	if (!size || pinfold_request_parse(&request, (const char *)data + 1, size - 1, fds,
					   data[0] % 4, &err))
		return 0;
	assert(!request.contents.table == !request.rulebook);
	if (request.label)
		pinfold_label_name_check(request.label, &err);
	if (request.about)
		check_start_record(&request);
	if (request.rulebook)
		check_rulebook(request.rulebook);
	return 0;
}
