// SPDX-License-Identifier: GPL-2.0-or-later
#include "recorder/rulebooks.h"

#include "recorder/link.h"
#include "util/alloc.h"

/* Parsed rulebooks are large, and few labels are being refused things at any one time. */
static struct cached {
	uint64_t label_id;
	uint32_t generation;
	struct pinfold_rulebook book;
} cache[8];

static void release(struct cached *cached)
{
	pinfold_rulebook_release(&cached->book);
	cached->book = (struct pinfold_rulebook){};
}

static int fetch(struct cached *cached, struct pinfold_error *err)
{
	char *name __free = pinfold_format("rulebook.%u", cached->generation);
	json_auto_t *json = pinfold_link_file(cached->label_id, name, err);

	return json ? pinfold_rulebook_from_json(&cached->book, json, err) : -1;
}

const struct pinfold_rulebook *pinfold_rulebooks_get(uint64_t label_id, uint32_t generation)
{
	static size_t next;
	struct pinfold_error err;
	struct cached *cached;

	for (cached = cache; cached < cache + ARRAY_SIZE(cache); cached++)
		if (cached->label_id == label_id && cached->generation == generation)
			return cached->book.count ? &cached->book : NULL;

	cached = &cache[next++ % ARRAY_SIZE(cache)];
	release(cached);
	*cached = (struct cached){ .label_id = label_id, .generation = generation };
	if (!fetch(cached, &err))
		return &cached->book;
	pinfold_warn("rulebook %u of label %llu: %s", generation, (unsigned long long)label_id,
		     err.text);
	release(cached);
	return NULL;
}

void pinfold_rulebooks_forget(uint64_t label_id)
{
	for (struct cached *cached = cache; cached < cache + ARRAY_SIZE(cache); cached++) {
		if (cached->label_id == label_id) {
			release(cached);
			cached->label_id = 0;
		}
	}
}
