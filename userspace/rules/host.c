// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/host.h"

#include <arpa/inet.h>
#include <idn2.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz-_" PINFOLD_DIGITS
#define LABEL_MAX 63
#define MAPPED_PREFIX 96

static const uint8_t loopbacks[2][16] = {
	{ [10] = 0xff, [11] = 0xff, [12] = 127, [15] = 1 },
	{ [15] = 1 },
};

static bool is_ipv4(const uint8_t address[16])
{
	return !memcmp(address, loopbacks[0], MAPPED_PREFIX / 8);
}

static void set_address(struct pinfold_host *host, const uint8_t address[16])
{
	memcpy(host->address, address, sizeof(host->address));
	host->is_address = true;
	if (is_ipv4(address))
		inet_ntop(AF_INET, address + MAPPED_PREFIX / 8, host->name, sizeof(host->name));
	else
		inet_ntop(AF_INET6, address, host->name, sizeof(host->name));
}

static const char *parse_ipv6(struct pinfold_host *host, const char *text)
{
	bool bracketed = *text == '[' && pinfold_text_ends(text, "]");
	char *bare __free = pinfold_strndup(text + bracketed, strlen(text) - 2 * bracketed);
	uint8_t address[16];

	if (inet_pton(AF_INET6, bare, address) != 1)
		return "it is not an IPv6 address";
	set_address(host, address);
	return NULL;
}

/* @name has already been converted to ASCII. */
static const char *parse_name(struct pinfold_host *host, char *name)
{
	uint8_t address[16] = { [10] = 0xff, [11] = 0xff };
	size_t length = strlen(name);
	const char *label = name;
	struct in_addr ipv4;

	if (length && name[length - 1] == '.')
		name[--length] = '\0';
	if (length >= sizeof(host->name))
		return "the name is longer than 253 characters";
	for (size_t i = 0; i < length; i++)
		if (name[i] >= 'A' && name[i] <= 'Z')
			name[i] += 'a' - 'A';
	for (;; label += length + 1) {
		length = strspn(label, NAME_CHARACTERS);
		if (label[length] && label[length] != '.')
			return "a host name has only letters, digits, '-', '_' and dots";
		if (!length || length > LABEL_MAX)
			return "each part of a host name has 1 to 63 characters";
		if (!label[length])
			break;
	}
	if (inet_aton(name, &ipv4)) {
		memcpy(address + MAPPED_PREFIX / 8, &ipv4, sizeof(ipv4));
		set_address(host, address);
		return NULL;
	}
	if (strspn(label, PINFOLD_DIGITS) == length)
		return "it is not an IPv4 address";
	strcpy(host->name, name);
	return NULL;
}

const char *pinfold_host_parse(struct pinfold_host *host, const char *text)
{
	char *name __free = NULL;
	const char *byte = text;

	*host = (struct pinfold_host){};
	if (*text == '[' || strchr(text, ':'))
		return parse_ipv6(host, text);
	while (*byte && (uint8_t)*byte < 0x80)
		byte++;
	if (!*byte)
		name = pinfold_strdup(text);
	else if (strlen(text) > 4 * PINFOLD_HOST_MAX ||
		 idn2_to_ascii_8z(text, &name, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK)
		return "it is not a valid international name";
	return parse_name(host, name);
}

/* Returns the number that is all of @text, or -1. */
static long parse_number(const char *text, long max)
{
	long number = strtol(text, NULL, 10);

	return *text && pinfold_text_consists_of(text, PINFOLD_DIGITS) && number <= max ? number :
											  -1;
}

/* Ends @text at its last @separator, and returns what followed, or NULL. */
static char *cut(char *text, char separator)
{
	char *found = strrchr(text, separator);

	if (found)
		*found++ = '\0';
	return found;
}

static const char *parse_ports(struct pinfold_host_rule *rule, char *text)
{
	long first = 1, last = UINT16_MAX;

	if (strcmp(text, "*")) {
		last = parse_number(cut(text, '-') ?: text, UINT16_MAX);
		first = parse_number(text, UINT16_MAX);
	}
	if (first < 1 || last < first)
		return "a port is a number from 1 to 65535, a range such as 8000-8099, or '*'";
	rule->first_port = first;
	rule->last_port = last;
	return NULL;
}

static const char *parse_network(struct pinfold_host_rule *rule, const char *address,
				 const char *bits)
{
	bool ipv6 = strchr(address, ':');
	long prefix = bits ? parse_number(bits, ipv6 ? 128 : 32) : 0;

	/*
	 * A resolver reads 010.0.0.1 as 8.0.0.1, and 10.1 as 10.0.0.1, which would surprise the
	 * user.
	 */
	if (!ipv6 && strcmp(address, rule->host.name))
		return "write an IPv4 address as four numbers with no leading zeros";
	if (prefix < 0)
		return "the length of the prefix is out of range";
	rule->prefix = bits ? prefix + (ipv6 ? 0 : MAPPED_PREFIX) : 128;
	return NULL;
}

static const char *parse_rule(struct pinfold_host_rule *rule, char *text)
{
	const char *colon = strrchr(text, ':'), *bits, *fault = NULL;

	if (strstr(text, "://"))
		return "write just the host, and perhaps a port, not a URL";
	/* In an IPv6 address without brackets, the last colon doesn't start a port. */
	if (colon && !strpbrk(colon, "]/") && (colon == strchr(text, ':') || strpbrk(text, "]/")))
		fault = parse_ports(rule, cut(text, ':'));
	if (fault)
		return fault;
	if (*text == '[' && pinfold_text_ends(text, "]"))
		cut(text++, ']');
	bits = cut(text, '/');
	rule->wildcard = pinfold_text_starts(text, "*.");
	if (rule->wildcard)
		text += strlen("*.");
	if (strchr(text, '*'))
		return "'*' can only begin a name, as in *.example.org";
	fault = pinfold_host_parse(&rule->host, text);
	if (fault)
		return fault;
	if (!rule->host.is_address)
		return bits ? "a host name takes no path and no prefix length" : NULL;
	return rule->wildcard ? "an address takes no '*'" : parse_network(rule, text, bits);
}

const char *pinfold_hosts_add(struct pinfold_hosts *hosts, const char *rule_name, const char *text)
{
	struct pinfold_host_rule rule = { .name = (char *)rule_name, .text = (char *)text };
	char *scratch __free = pinfold_strdup(text);
	const char *fault = parse_rule(&rule, scratch);

	if (!fault)
		pinfold_hosts_add_copy(hosts, &rule);
	return fault;
}

void pinfold_hosts_add_copy(struct pinfold_hosts *hosts, const struct pinfold_host_rule *rule)
{
	struct pinfold_host_rule copy = *rule;

	copy.name = pinfold_strdup(rule->name);
	copy.text = pinfold_strdup(rule->text);
	*pinfold_append(hosts->rules, hosts->count) = copy;
}

void pinfold_hosts_truncate(struct pinfold_hosts *hosts, size_t count)
{
	while (hosts->count > count) {
		free(hosts->rules[--hosts->count].name);
		free(hosts->rules[hosts->count].text);
	}
}

void pinfold_hosts_release(struct pinfold_hosts *hosts)
{
	pinfold_hosts_truncate(hosts, 0);
	free(hosts->rules);
	*hosts = (struct pinfold_hosts){};
}

size_t pinfold_host_rule_networks(const struct pinfold_host_rule *rule, uint8_t networks[2][16])
{
	if (rule->host.is_address) {
		memcpy(networks[0], rule->host.address, sizeof(networks[0]));
		return 1;
	}
	if (rule->wildcard || strcmp(rule->host.name, "localhost"))
		return 0;
	memcpy(networks, loopbacks, sizeof(loopbacks));
	return ARRAY_SIZE(loopbacks);
}

static bool covers_address(const struct pinfold_host_rule *rule, const uint8_t address[16])
{
	unsigned int prefix = rule->host.is_address ? rule->prefix : 128;
	uint8_t networks[2][16];

	if (is_ipv4(address) && prefix < MAPPED_PREFIX)
		return false;
	for (size_t i = pinfold_host_rule_networks(rule, networks); i--;) {
		unsigned int bit = 0;

		while (bit < prefix &&
		       !((networks[i][bit / 8] ^ address[bit / 8]) & 0x80 >> bit % 8))
			bit++;
		if (bit == prefix)
			return true;
	}
	return false;
}

static bool covers(const struct pinfold_host_rule *rule, const struct pinfold_host *host,
		   uint16_t port)
{
	size_t length, tail;

	if (rule->first_port ? port < rule->first_port || port > rule->last_port :
			       port != 80 && port != 443)
		return false;
	if (host->is_address)
		return covers_address(rule, host->address);
	if (!rule->wildcard)
		return !strcmp(host->name, rule->host.name);
	length = strlen(host->name);
	tail = strlen(rule->host.name);
	return length > tail && host->name[length - tail - 1] == '.' &&
	       pinfold_text_ends(host->name, rule->host.name);
}

const struct pinfold_host_rule *pinfold_hosts_find(const struct pinfold_hosts *hosts,
						   const struct pinfold_host *host, uint16_t port)
{
	const struct pinfold_host_rule *found = NULL;

	for (size_t i = 0; i < hosts->count; i++) {
		const struct pinfold_host_rule *rule = &hosts->rules[i];

		if ((!found || (rule->model && !found->model)) && covers(rule, host, port))
			found = rule;
	}
	return found;
}

const struct pinfold_host_rule *pinfold_hosts_find_address(const struct pinfold_hosts *hosts,
							   const uint8_t address[16], uint16_t port)
{
	struct pinfold_host host;

	set_address(&host, address);
	return pinfold_hosts_find(hosts, &host, port);
}
