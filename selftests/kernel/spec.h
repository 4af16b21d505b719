/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds a table from literal names, so that these tests don't rest on the policy compiler. */
#ifndef PINFOLD_SELFTESTS_SPEC_H
#define PINFOLD_SELFTESTS_SPEC_H

#include <stddef.h>
#include <uapi/pinfold.h>

#define READ_WRITE (PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE)

/* A final "*" matches any rest. Rights add up, and ASCII letters match in either case. */
struct grant {
	const char *name;
	__u16 rights;
};

struct opening {
	const char *network;
	__u8 prefix;
	__u16 port;
	__u8 flags;
};

/* Each list may be NULL, and ends in an empty entry. */
struct spec {
	const struct grant *grants;
	const struct grant *more_grants;
	const struct opening *openings;
	enum pinfold_mode mode;
	__u32 flags;
};

/* The caller frees the table. */
void *pinfold_spec_compile(const struct spec *spec, size_t *size);

/* Reads an address of either family, and maps one of IPv4. */
void pinfold_spec_address(const char *text, __u8 address[16]);

#endif
