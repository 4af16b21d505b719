/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Host names and addresses, each with one spelling, and the rules that open them. */
#ifndef PINFOLD_RULES_HOST_H
#define PINFOLD_RULES_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PINFOLD_HOST_MAX 254 /* a name, with its NUL */

struct pinfold_host {
	/* Lower-case ASCII with no final dot. For an address, its usual text with no brackets. */
	char name[PINFOLD_HOST_MAX];
	bool is_address;
	uint8_t address[16]; /* IPv4 is mapped */
};

struct pinfold_host_rule {
	char *name; /* of the rule: "claude:model" */
	char *text; /* as it was written */
	struct pinfold_host host;
	bool wildcard; /* the names beneath @host, and not @host itself */
	uint8_t prefix; /* of an address, out of 128 */
	uint16_t first_port; /* 0: ports 80 and 443 */
	uint16_t last_port;
	bool model; /* an agent's model is served there */
	bool floor;
};

/* Starts out zeroed. */
struct pinfold_hosts {
	struct pinfold_host_rule *rules;
	size_t count;
};

/*
 * Reads a host with no port as a client spells it: in any letter case, with a
 * final dot, as an international name, as IPv6 with or without brackets, or as
 * IPv4 in any form that inet_aton() takes. Returns NULL, or what is wrong.
 */
const char *pinfold_host_parse(struct pinfold_host *host, const char *text);

/*
 * Adds "HOST[:PORTS]", where HOST is a name, "*.NAME" or "ADDRESS[/BITS]", and
 * PORTS is a number, "FIRST-LAST" or "*". Returns NULL, or what is wrong.
 */
const char *pinfold_hosts_add(struct pinfold_hosts *hosts, const char *rule_name, const char *text);
void pinfold_hosts_add_copy(struct pinfold_hosts *hosts, const struct pinfold_host_rule *rule);
void pinfold_hosts_truncate(struct pinfold_hosts *hosts, size_t count);
void pinfold_hosts_release(struct pinfold_hosts *hosts);

/*
 * The rule that opens @port of @host, a model's if one does, or NULL. A rule for
 * "localhost" also covers 127.0.0.1 and ::1. No name is looked up.
 */
const struct pinfold_host_rule *pinfold_hosts_find(const struct pinfold_hosts *hosts,
						   const struct pinfold_host *host, uint16_t port);
const struct pinfold_host_rule *pinfold_hosts_find_address(const struct pinfold_hosts *hosts,
							   const uint8_t address[16],
							   uint16_t port);

/* Stores the networks that the kernel can open for @rule, and counts them: 0 for most names. */
size_t pinfold_host_rule_networks(const struct pinfold_host_rule *rule, uint8_t networks[2][16]);

#endif
