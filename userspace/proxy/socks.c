// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/socks.h"

#include <arpa/inet.h>
#include <event2/buffer.h>
#include <string.h>

#define HEADER 4

enum {
	TYPE_IPV4 = 1,
	TYPE_NAME = 3,
	TYPE_IPV6 = 4
};

int pinfold_socks_parse_greeting(const char *data, size_t length, bool *open)
{
	size_t methods;

	if (length < 2)
		return PINFOLD_PARSE_MORE;
	methods = (uint8_t)data[1];
	if (data[0] != PINFOLD_SOCKS_VERSION)
		return PINFOLD_PARSE_BAD;
	if (length < 2 + methods)
		return PINFOLD_PARSE_MORE;
	*open = memchr(data + 2, PINFOLD_SOCKS_OPEN, methods);
	return 2 + methods;
}

int pinfold_socks_parse_message(const char *data, size_t length,
				struct pinfold_socks_message *message)
{
	const char *host = data + HEADER;
	uint16_t port;
	size_t size;

	if (length <= HEADER)
		return PINFOLD_PARSE_MORE;
	if (data[0] != PINFOLD_SOCKS_VERSION)
		return PINFOLD_PARSE_BAD;

	if (data[3] == TYPE_IPV4)
		size = sizeof(struct in_addr);
	else if (data[3] == TYPE_IPV6)
		size = sizeof(struct in6_addr);
	else if (data[3] == TYPE_NAME)
		size = (uint8_t)*host++;
	else
		return PINFOLD_PARSE_BAD;
	if (length < host - data + size + sizeof(port))
		return PINFOLD_PARSE_MORE;

	if (data[3] == TYPE_NAME && memchr(host, 0, size))
		return PINFOLD_PARSE_BAD;
	if (data[3] != TYPE_NAME)
		inet_ntop(data[3] == TYPE_IPV4 ? AF_INET : AF_INET6, host, message->host,
			  sizeof(message->host));
	else
		*(char *)mempcpy(message->host, host, size) = 0;
	memcpy(&port, host + size, sizeof(port));
	message->port = ntohs(port);
	message->code = data[1];
	return host - data + size + sizeof(port);
}

void pinfold_socks_write_message(struct evbuffer *out, uint8_t code, const char *host,
				 uint16_t port)
{
	uint8_t message[HEADER + 1 + UINT8_MAX] = { PINFOLD_SOCKS_VERSION, code };
	uint8_t *address = message + HEADER;
	size_t size;

	if (inet_pton(AF_INET, host, address) == 1) {
		message[3] = TYPE_IPV4;
		size = sizeof(struct in_addr);
	} else if (inet_pton(AF_INET6, host, address) == 1) {
		message[3] = TYPE_IPV6;
		size = sizeof(struct in6_addr);
	} else {
		message[3] = TYPE_NAME;
		address[0] = strnlen(host, UINT8_MAX);
		memcpy(address + 1, host, address[0]);
		size = 1 + address[0];
	}
	evbuffer_add(out, message, HEADER + size);
	port = htons(port);
	evbuffer_add(out, &port, sizeof(port));
}
