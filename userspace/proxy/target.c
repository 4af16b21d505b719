// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/target.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/text.h"

/* An international name is longer before it is encoded. */
#define AUTHORITY_MAX 1024

bool pinfold_target_set(struct pinfold_target *target, const char *host, unsigned int port)
{
	if (!port || port > UINT16_MAX || pinfold_host_parse(&target->host, host))
		return false;
	target->port = port;
	snprintf(target->text, sizeof(target->text),
		 strchr(target->host.name, ':') ? "[%s]:%u" : "%s:%u", target->host.name, port);
	return true;
}

bool pinfold_target_parse(struct pinfold_target *target, struct pinfold_span authority,
			  uint16_t default_port)
{
	char host[AUTHORITY_MAX], *port;
	size_t digits;

	if (!authority.length || authority.length >= sizeof(host) ||
	    memchr(authority.at, 0, authority.length))
		return false;
	*(char *)mempcpy(host, authority.at, authority.length) = 0;

	port = strchr(host[0] == '[' ? strchrnul(host, ']') : host, ':');
	if (!port)
		return pinfold_target_set(target, host, default_port);
	*port++ = 0;
	digits = strspn(port, PINFOLD_DIGITS);
	return !port[digits] && digits <= strlen("65535") &&
	       pinfold_target_set(target, host, digits ? atoi(port) : default_port);
}

void pinfold_target_set_address(struct pinfold_target *target, const struct in6_addr *address,
				uint16_t port)
{
	char text[INET6_ADDRSTRLEN];

	pinfold_target_set(target, inet_ntop(AF_INET6, address, text, sizeof(text)), port);
}

bool pinfold_target_same_host(const struct pinfold_target *a, const struct pinfold_target *b)
{
	return !strcmp(a->host.name, b->host.name);
}

static bool matches(const struct pinfold_target *target, const char *prefix, const char *entry)
{
	char *any_port __free = pinfold_format("%s%s:*", prefix, entry);
	char *as_given __free = pinfold_format("%s%s", prefix, entry);
	struct pinfold_hosts hosts __cleanup(pinfold_hosts_release) = {};

	if (pinfold_hosts_add(&hosts, "", any_port))
		pinfold_hosts_add(&hosts, "", as_given);
	return pinfold_hosts_find(&hosts, &target->host, target->port);
}

bool pinfold_target_is_within(const struct pinfold_target *target, const char *entry)
{
	struct pinfold_host host;

	if (!strcmp(entry, "*"))
		return true;
	entry += strspn(entry, "*.");
	if (!pinfold_host_parse(&host, entry) && host.is_address)
		return !strcmp(host.name, target->host.name);
	return matches(target, "", entry) || matches(target, "*.", entry);
}
