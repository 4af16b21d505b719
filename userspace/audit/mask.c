// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/mask.h"

#include <ctype.h>
#include <sys/param.h>

#include "util/alloc.h"
#include "util/credential.h"
#include "util/text.h"

/* Masking a shorter value would garble ordinary words, and so give the value away. */
#define SECRET_MIN 4
#define VALUE_ENDS " \t\r\n&;\"'"

/* A word, with a mark for each of its bytes that is to be hidden. */
struct word {
	const char *text;
	size_t length;
	char *hidden;
};

/* How the names of options, variables, headers and query parameters for a credential end. */
static const char *const names[] = {
	"token",     "secret",	"password",   "passwd",	    "passphrase",    "apikey",
	"api_key",   "api-key", "access_key", "access-key", "secret_key",    "private_key",
	"signature", "_auth",	"?key",	      "&key",	    "authorization", "cookie",
};

static void hide(struct word *word, const char *from, size_t length)
{
	memset(word->hidden + (from - word->text), 1, length);
}

static void hide_secret(struct word *word, const char *secret, bool cut)
{
	size_t length = strlen(secret);

	if (length < SECRET_MIN)
		return;
	for (const char *at = word->text; (at = strstr(at, secret)); at++)
		hide(word, at, length);
	for (size_t kept = MIN(length, word->length); cut && kept >= SECRET_MIN; kept--)
		if (!memcmp(word->text + word->length - kept, secret, kept))
			hide(word, word->text + word->length - kept, kept);
}

/* The prefix stays, to tell what kind it was. Returns how much of the word was dealt with. */
static size_t hide_token(struct word *word, const char *at, bool cut)
{
	size_t prefix, length = pinfold_credential_token(at, cut, &prefix);

	if (length)
		hide(word, at + prefix, length - prefix);
	return length;
}

static bool follows_name(const struct word *word, const char *end)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		size_t length = strlen(names[i]);

		if (end - word->text >= (ssize_t)length &&
		    !strncasecmp(end - length, names[i], length))
			return true;
	}
	return false;
}

/* NAME=VALUE, NAME="VALUE", "NAME": "VALUE", NAME: VALUE OF A HEADER, or --NAME VALUE. */
static size_t hide_value(struct word *word, const char *separator)
{
	const char *end = separator, *value = separator + 1;
	char quote[2] = {};
	size_t length;

	if (end > word->text && strchr("\"'", end[-1]))
		end--;
	if (!follows_name(word, end))
		return 0;
	if (*separator != '=')
		value += strspn(value, " ");
	if (*value == '"' || *value == '\'')
		quote[0] = *value++;
	length = strcspn(value, *quote ? quote : *separator == ':' ? "\r\n\"'" : VALUE_ENDS);
	hide(word, value, length);
	return value + length - separator - 1;
}

/* SCHEME://USER:PASSWORD@HOST. A lone user is often a token, unless the scheme is SSH's. */
static void hide_login(struct word *word, const char *colon, bool cut)
{
	const char *user = colon + strlen("://");
	size_t length = strcspn(user, "/ \t\r\n");
	const char *end = memrchr(user, '@', length), *password;

	if (!end && cut && !user[length])
		end = user + length;
	if (!end)
		return;
	password = memchr(user, ':', end - user);
	if (password)
		hide(word, password + 1, end - password - 1);
	else if (colon - word->text < 3 || strncmp(colon - 3, "ssh", 3))
		hide(word, user, end - user);
}

static void hide_private_key(struct word *word)
{
	const char *marker = strstr(word->text, "PRIVATE KEY-----");

	if (marker) {
		marker += strlen("PRIVATE KEY-----");
		hide(word, marker, strlen(marker));
	}
}

static void hide_shapes(struct word *word, bool cut)
{
	bool in_option = false;

	for (const char *at = word->text; *at; at++) {
		if (at == word->text || at[-1] == ' ')
			in_option = *at == '-';
		if (*at == ':' && pinfold_text_starts(at, "://")) {
			hide_login(word, at, cut);
		} else if (*at == '=' || *at == ':' || (*at == ' ' && in_option)) {
			at += hide_value(word, at);
		} else if (at == word->text || !isalnum((unsigned char)at[-1])) {
			size_t length = hide_token(word, at, cut);

			at += length ? length - 1 : 0;
		}
	}
	hide_private_key(word);
}

/* --NAME VALUE, and curl's -u USER:PASSWORD, as two words. */
static void hide_option_value(struct word *word, const struct word *option)
{
	const char *colon = strchr(word->text, ':');

	if (*option->text != '-' || *word->text == '-' || strchr(option->text, '='))
		return;
	if (follows_name(option, option->text + option->length))
		hide(word, word->text, word->length);
	else if (colon && colon[1] != '/' && colon[1 + strspn(colon + 1, PINFOLD_DIGITS)] &&
		 (!strcmp(option->text, "-u") || !strcmp(option->text, "--user")))
		hide(word, colon + 1, strlen(colon + 1));
}

static void add_masked(struct pinfold_buffer *out, const struct word *word)
{
	for (size_t at = 0; at <= word->length;) {
		const char *next = memchr(word->hidden + at, 1, word->length - at);
		size_t end = next ? (size_t)(next - word->hidden) : word->length + 1;

		pinfold_buffer_add(out, word->text + at, end - at);
		if (next)
			pinfold_buffer_puts(out, "***");
		for (at = end; at < word->length && word->hidden[at];)
			at++;
	}
}

void pinfold_mask_words(struct pinfold_buffer *out, const char *words, size_t size,
			const struct pinfold_strv *secrets, bool cut)
{
	char *hidden __free = pinfold_alloc(size, 1);
	struct word previous = { .text = "" };

	for (size_t at = 0; at < size; at += previous.length + 1) {
		struct word word = { words + at, strlen(words + at), hidden + at };
		bool is_cut = cut && at + word.length + 1 == size;

		pinfold_strv_for_each(secret, secrets)
			hide_secret(&word, secret, is_cut);
		hide_shapes(&word, is_cut);
		hide_option_value(&word, &previous);
		add_masked(out, &word);
		previous = word;
	}
}
