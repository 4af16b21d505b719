// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/java_store.h"

#include <arpa/inet.h>
#include <resolv.h>
#include <stdbool.h>

#include "util/alloc.h"

#define MAGIC 0xfeedfeed
#define VERSION 2
#define TRUSTED_CERTIFICATE 2
#define DIGEST_BYTES 20
#define BEGIN "-----BEGIN CERTIFICATE-----"

static void add_number(struct pinfold_buffer *out, uint32_t number)
{
	pinfold_buffer_add(out, &(uint32_t){ htonl(number) }, sizeof(number));
}

static void add_text(struct pinfold_buffer *out, const char *text)
{
	pinfold_buffer_add(out, &(uint16_t){ htons(strlen(text)) }, sizeof(uint16_t));
	pinfold_buffer_puts(out, text);
}

static bool add_entry(struct pinfold_buffer *out, const char *base64, uint32_t number)
{
	char *alias __free = pinfold_format("root-%u", number);
	unsigned char *der __free = pinfold_alloc(strlen(base64) + 1, 1);
	int size = b64_pton(base64, der, strlen(base64));

	if (size <= 0)
		return false;
	add_number(out, TRUSTED_CERTIFICATE);
	add_text(out, alias);
	pinfold_buffer_add(out, &(uint64_t){ 0 }, sizeof(uint64_t)); /* when it was added */
	add_text(out, "X.509");
	add_number(out, size);
	pinfold_buffer_add(out, der, size);
	return true;
}

void pinfold_java_store_make(const char *pem, struct pinfold_buffer *out)
{
	struct pinfold_buffer entries __buffer = {};
	uint32_t count = 0;

	while ((pem = strstr(pem, BEGIN))) {
		char *base64 __free = NULL;

		pem += strlen(BEGIN);
		base64 = pinfold_strndup(pem, strchrnul(pem, '-') - pem);
		count += add_entry(&entries, base64, count);
	}
	add_number(out, MAGIC);
	add_number(out, VERSION);
	add_number(out, count);
	pinfold_buffer_add(out, pinfold_buffer_text(&entries), entries.length);
	/* Java checks the digest only if it is given a password. */
	pinfold_buffer_add(out, (char[DIGEST_BYTES]){}, DIGEST_BYTES);
}
