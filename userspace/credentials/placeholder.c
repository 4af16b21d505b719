// SPDX-License-Identifier: GPL-2.0-or-later
#include "credentials/placeholder.h"

#include <inttypes.h>

#include "util/alloc.h"
#include "util/credential.h"
#include "util/text.h"

/* Clients tell kinds of token apart by these, which go on past the issuer's own prefix. */
static const char *const kinds[] = {
	"sk-ant-api03-", "sk-ant-oat01-", "sk-ant-ort01-", "sk-ant-",
	"sk-proj-",	 "sk-svcacct-",	  "sk-or-v1-",
};

static size_t public_length(const char *secret)
{
	const char *first = strchr(secret, '.'), *last = strrchr(secret, '.');
	size_t prefix;

	if (pinfold_text_starts(secret, "eyJ") && first && strchr(first + 1, '.') == last)
		return last + 1 - secret;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (pinfold_text_starts(secret, kinds[i]))
			return strlen(kinds[i]);
	return pinfold_credential_token(secret, false, &prefix) ? prefix : 0;
}

static char *make_filler(const char *name, const char *hidden)
{
	uint64_t hash = pinfold_text_hash(name, strlen(name));

	if (pinfold_text_consists_of(hidden, PINFOLD_DIGITS))
		return pinfold_format("%" PRIu64, hash);
	if (pinfold_text_consists_of(hidden, PINFOLD_DIGITS "abcdef"))
		return pinfold_format("f%" PRIx64, hash);
	return pinfold_format("p%05" PRIx64 "PinfoldPlaceholder", hash % 0xfffff);
}

char *pinfold_placeholder_make(const char *name, const char *secret)
{
	char *placeholder = pinfold_strdup(secret);
	char *hidden = placeholder + public_length(secret);
	char *filler __free = make_filler(name, hidden);

	for (size_t i = 0, length = strlen(filler); hidden[i]; i++)
		hidden[i] = filler[i % length];
	return placeholder;
}

bool pinfold_placeholder_is(const char *name, const char *text)
{
	char *placeholder __free = pinfold_placeholder_make(name, text);

	return *text && public_length(text) < strlen(text) && !strcmp(placeholder, text);
}
