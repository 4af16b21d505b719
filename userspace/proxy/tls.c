// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/tls.h"

#include <stdint.h>
#include <string.h>

/* RFC 8446, and RFC 6066 for the server name. */
#define RECORD_HEADER	      5
#define RECORD_FIRST_TYPE     20
#define RECORD_HANDSHAKE      22
#define RECORD_LAST_TYPE      24
#define MAJOR_VERSION	      3
#define MESSAGE_HEADER	      4
#define MESSAGE_CLIENT_HELLO  1
#define VERSION_AND_RANDOM    34
#define EXTENSION_SERVER_NAME 0
#define NAME_TYPE_HOST	      0

/* Reading past the end yields nothing and sets @bad, which later sub-readers inherit. */
struct reader {
	const uint8_t *at;
	size_t left;
	bool bad;
};

static struct reader cut(struct reader *from, size_t length)
{
	struct reader part;

	if (length > from->left) {
		from->bad = true;
		from->left = length = 0;
	}
	part = (struct reader){ from->at, length, from->bad };
	from->at += length;
	from->left -= length;
	return part;
}

static size_t number(struct reader *from, size_t width)
{
	struct reader digits = cut(from, width);
	size_t value = 0;

	while (digits.left--)
		value = value << 8 | *digits.at++;
	return value;
}

static struct reader vector(struct reader *from, size_t width)
{
	return cut(from, number(from, width));
}

/* Servers differ on which of two names they would take, so there may be only one. */
static bool read_name(struct reader extension, struct pinfold_tls_hello *hello)
{
	struct reader list = vector(&extension, 2);
	size_t type = number(&list, 1);
	struct reader name = vector(&list, 2);

	if (hello->name_length || extension.left || list.left || type != NAME_TYPE_HOST ||
	    !name.left || name.left > sizeof(hello->name))
		return false;
	memcpy(hello->name, name.at, name.left);
	hello->name_length = name.left;
	return true;
}

static bool read_hello(struct reader body, struct pinfold_tls_hello *hello)
{
	struct reader extensions;

	hello->name_length = 0;
	cut(&body, VERSION_AND_RANDOM);
	vector(&body, 1); /* session */
	vector(&body, 2); /* ciphers */
	vector(&body, 1); /* compression methods */
	if (!body.left)
		return !body.bad;

	extensions = vector(&body, 2);
	while (extensions.left) {
		size_t type = number(&extensions, 2);
		struct reader extension = vector(&extensions, 2);

		if (type == EXTENSION_SERVER_NAME && !read_name(extension, hello))
			return false;
	}
	return !extensions.bad && !body.left;
}

bool pinfold_tls_may_start(const char *data, size_t length)
{
	return data[0] >= RECORD_FIRST_TYPE && data[0] <= RECORD_LAST_TYPE &&
	       (length < 2 || data[1] == MAJOR_VERSION);
}

int pinfold_tls_parse_hello(const char *data, size_t length, struct pinfold_tls_hello *hello)
{
	struct reader records = { (const uint8_t *)data, length, false };
	uint8_t joined[PINFOLD_PARSE_MAX];
	size_t used = 0;

	while (records.left >= RECORD_HEADER) {
		struct reader fragment, message, body;

		if (number(&records, 1) != RECORD_HANDSHAKE)
			return PINFOLD_PARSE_BAD;
		cut(&records, 2);
		fragment = vector(&records, 2);
		if (fragment.bad)
			break;
		if (!fragment.left || fragment.left > sizeof(joined) - used)
			return PINFOLD_PARSE_BAD;
		memcpy(joined + used, fragment.at, fragment.left);
		used += fragment.left;

		message = (struct reader){ joined, used, false };
		if (number(&message, 1) != MESSAGE_CLIENT_HELLO)
			return PINFOLD_PARSE_BAD;
		body = vector(&message, MESSAGE_HEADER - 1);
		if (body.bad)
			continue;
		if (message.left || !read_hello(body, hello))
			return PINFOLD_PARSE_BAD;
		return length - records.left;
	}
	return PINFOLD_PARSE_MORE;
}
