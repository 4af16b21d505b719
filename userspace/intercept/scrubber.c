// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/scrubber.h"

#include <sys/param.h>

#include "util/alloc.h"

#define SECRET_MIN 8
#define HELD_MIN 4

void pinfold_scrubber_add(struct pinfold_scrubber *scrubber, const char *secret,
			  const char *replacement)
{
	size_t length = strlen(secret);

	if (length < SECRET_MIN || !pinfold_strv_add_unique(&scrubber->secrets, secret))
		return;
	pinfold_strv_take(&scrubber->replacements,
			  replacement ? pinfold_strdup(replacement) :
					memset(pinfold_strdup(secret), '*', length));
}

static void overwrite(char *data, size_t size, const char *secret, const char *replacement)
{
	size_t length = strlen(secret);

	for (char *at = data; (at = memmem(at, data + size - at, secret, length)); at += length)
		memcpy(at, replacement, length);
}

/* The length of the longest end of @data that @secret begins with. */
static size_t overlap(const char *data, size_t size, const char *secret)
{
	const char *end = data + size, *at = end - MIN(size, strlen(secret) - 1);

	for (; (at = memchr(at, *secret, end - at)); at++)
		if (!memcmp(at, secret, end - at))
			return end - at;
	return 0;
}

void pinfold_scrubber_pass(struct pinfold_scrubber *scrubber, struct evbuffer *data, bool last)
{
	struct pinfold_buffer *window = &scrubber->window;
	size_t size = evbuffer_get_length(data), kept = 0, end;

	evbuffer_remove(data, pinfold_buffer_reserve(window, size), size);
	window->length += size;
	for (size_t i = 0; i < scrubber->secrets.count; i++)
		overwrite(window->data, window->length, scrubber->secrets.items[i],
			  scrubber->replacements.items[i]);
	for (size_t i = 0; !last && i < scrubber->secrets.count; i++)
		kept = MAX(kept, overlap(window->data, window->length, scrubber->secrets.items[i]));

	end = MAX(scrubber->passed, window->length - (kept < HELD_MIN ? 0 : kept));
	evbuffer_add(data, window->data + scrubber->passed, end - scrubber->passed);
	scrubber->passed = end - (window->length - kept);
	memmove(window->data, window->data + window->length - kept, kept);
	window->length = kept;
}

void pinfold_scrubber_clear(struct pinfold_scrubber *scrubber)
{
	pinfold_strv_clear(&scrubber->secrets);
	pinfold_strv_clear(&scrubber->replacements);
	pinfold_buffer_clear(&scrubber->window);
	scrubber->passed = 0;
}
