// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/credential.h"

#include <ctype.h>
#include <string.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define FILE_BYTES_MAX (16 << 20)

#define NAME_BYTES PINFOLD_ALNUM "_"
#define PASSWORD_MIN 4
#define KEY_MIN 8
#define RANDOM_MIN 24 /* this many letters and digits in a row are a key, whatever the name */

static const struct {
	const char *prefix;
	size_t rest; /* at least */
} tokens[] = {
	{ "AIza", 30 },	    { "AKIA", 16 },	{ "ASIA", 16 },	 { "eyJ", 30 },
	{ "gho_", 20 },	    { "ghp_", 20 },	{ "ghr_", 20 },	 { "ghs_", 20 },
	{ "ghu_", 20 },	    { "glpat-", 16 },	{ "hf_", 30 },	 { "github_pat_", 20 },
	{ "npm_", 36 },	    { "pypi-", 40 },	{ "sk-", 20 },	 { "sk_live_", 16 },
	{ "rk_live_", 16 }, { "sk_test_", 16 }, { "xapp-", 16 }, { "xoxb-", 10 },
	{ "xoxp-", 10 },    { "xoxa-", 10 },	{ "ya29.", 20 },
};

/* Words in the names of settings. The short ones count only between underscores. */
static const struct {
	const char *word;
	size_t value_min;
	bool whole;
} secret_words[] = {
	{ "token", PASSWORD_MIN, false },
	{ "secret", PASSWORD_MIN, false },
	{ "password", PASSWORD_MIN, false },
	{ "passwd", PASSWORD_MIN, false },
	{ "passphrase", PASSWORD_MIN, false },
	{ "apikey", KEY_MIN, false },
	{ "sshpass", PASSWORD_MIN, true },
	{ "pass", PASSWORD_MIN, true },
	{ "pwd", PASSWORD_MIN, true },
	{ "pw", PASSWORD_MIN, true },
	{ "key", KEY_MIN, true },
	{ "pat", KEY_MIN, true },
	{ "auth", KEY_MIN, true },
	{ "cookie", KEY_MIN, true },
	{ "smtppass", PASSWORD_MIN, true },
	{ "credential", KEY_MIN, true },
	{ "credentials", KEY_MIN, true },
};

size_t pinfold_credential_token(const char *text, bool cut, size_t *prefix)
{
	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++) {
		size_t length;

		if (*text != *tokens[i].prefix || !pinfold_text_starts(text, tokens[i].prefix))
			continue;
		*prefix = strlen(tokens[i].prefix);
		length = strspn(text + *prefix, NAME_BYTES "-.");
		if (length >= tokens[i].rest || (cut && !text[*prefix + length]))
			return *prefix + length;
	}
	return 0;
}

static bool is_mixed(const char *text, size_t length)
{
	bool digit = false, letter = false;

	while (length--) {
		digit |= !!isdigit((unsigned char)text[length]);
		letter |= !!isalpha((unsigned char)text[length]);
	}
	return digit && letter;
}

static bool looks_random(const char *value)
{
	size_t length;

	if (!pinfold_text_consists_of(value, NAME_BYTES "-+/=."))
		return false;
	for (; *value; value += length ?: 1) {
		length = strspn(value, PINFOLD_ALNUM);
		if (length >= RANDOM_MIN && is_mixed(value, length))
			return true;
	}
	return false;
}

/* Returns a copy of the literal value at @text, or NULL if it is computed or names a file. */
static char *read_literal(const char *text)
{
	const char *ends = *text == '\'' ? "'\n" : *text == '"' ? "\"\n$`" : " \t\r\n;&|\"'()$`";
	const char *start = text + (*text == '\'' || *text == '"');
	size_t length = strcspn(start, ends);

	if (!length || strchr("/~.<[{%$-", *start) ||
	    (start[length] && strchr("($`", start[length])))
		return NULL;
	return pinfold_strndup(start, length);
}

static bool is_switch(const char *value)
{
	return !strcasecmp(value, "true") || !strcasecmp(value, "false") ||
	       !strcasecmp(value, "none");
}

/* These settings look like secrets, by their name or their value, but are public. */
static bool names_public_key(const char *name)
{
	static const char *const words[] = { "gpg", "keygrip", "fingerprint", "public" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcasestr(name, words[i]))
			return true;
	return false;
}

static bool is_secret_setting(const char *name, const char *value)
{
	/* Scripts have locals such as "token" and "key"; variables for programs are in capitals. */
	bool capitals = !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
	size_t length = strlen(value);
	bool key_like = length >= KEY_MIN && is_mixed(value, length) && !strpbrk(value, " *\\");

	if (is_switch(value))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(secret_words); i++) {
		const char *word = secret_words[i].word;

		for (const char *at = name; (at = strcasestr(at, word)); at++) {
			const char *end = at + strlen(word);

			if (secret_words[i].whole &&
			    ((at > name && at[-1] != '_') || isalpha((unsigned char)*end)))
				continue;
			if (!strcmp(word, "key") && names_public_key(name))
				continue;
			if (key_like || (!*end && length >= secret_words[i].value_min &&
					 (capitals || !strcmp(word, "password"))))
				return true;
		}
	}
	return capitals && !names_public_key(name) && looks_random(value);
}

/* NAME=VALUE or NAME = VALUE; or NAME VALUE where that @sets it, as in fish and csh. */
static bool assigns_secret(const char *text, size_t length, bool sets)
{
	const char *after = text + length + strspn(text + length, " \t");
	char *name __free = NULL, *value __free = NULL;

	if (*after == '=' && after > text + length)
		value = read_literal(after + 1 + strspn(after + 1, " \t"));
	else if (*after == '=')
		value = read_literal(after + 1);
	else if (pinfold_text_starts(text + length, ":-") ||
		 pinfold_text_starts(text + length, ":="))
		value = read_literal(after + 2);
	else if (sets && after > text + length)
		value = read_literal(after);
	if (!value)
		return false;
	name = pinfold_strndup(text, length);
	return is_secret_setting(name, value);
}

/* USER:PASSWORD@HOST, or a token in the user's place. */
static bool has_login(const char *authority)
{
	const char *end = memrchr(authority, '@', strcspn(authority, "/ \t\r\n"));
	char *login __free = end ? pinfold_strndup(authority, end - authority) : NULL;
	const char *colon = login ? strchr(login, ':') : NULL;

	if (colon && colon[1])
		return !strchr("$`<%{[", colon[1]) || (colon[1] == '%' && isxdigit(colon[2]));
	if (colon)
		login[colon - login] = '\0';
	return login && looks_random(login);
}

/* The value of an Authorization header, after its colon. */
static bool has_header_value(const char *text)
{
	char *value __free = NULL;

	text += strspn(text, " ");
	text += strspn(text, PINFOLD_ALNUM);
	value = read_literal(text + strspn(text, " "));
	return value && strlen(value) >= KEY_MIN;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && !strncasecmp(text, word, length);
}

bool pinfold_credential_in(const char *text)
{
	bool sets = false;

	if (strstr(text, "PRIVATE KEY-----"))
		return true;
	for (const char *at = text; *at;) {
		size_t length = strspn(at, NAME_BYTES), prefix, token;

		if (!length) {
			sets &= *at++ != '\n';
			continue;
		}
		token = pinfold_credential_token(at, false, &prefix);
		if ((token && is_mixed(at, token)) || assigns_secret(at, length, sets) ||
		    (pinfold_text_starts(at + length, "://") && has_login(at + length + 3)) ||
		    (is_word(at, length, "authorization") && at[length] == ':' &&
		     has_header_value(at + length + 1)))
			return true;
		/* The name follows the command and its options. */
		sets = is_word(at, length, "set") || is_word(at, length, "setenv") ||
		       (sets && at[-1] == '-');
		at += length;
	}
	return false;
}

bool pinfold_credential_in_file(int fd)
{
	char *text __free = pinfold_fd_read(fd, FILE_BYTES_MAX, NULL);

	return !text || pinfold_credential_in(text);
}
