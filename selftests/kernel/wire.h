/* SPDX-License-Identifier: GPL-2.0-only */
/* Another machine to talk to: a second network namespace, at the far end of a veth pair. */
#ifndef PINFOLD_SELFTESTS_WIRE_H
#define PINFOLD_SELFTESTS_WIRE_H

#include <netinet/in.h>
#include <stdbool.h>

#define NEAR4 "192.0.2.1"
#define NEAR6 "2001:db8::1"
#define FAR4  "192.0.2.2"
#define FAR6  "2001:db8::2"

struct endpoint {
	union {
		struct sockaddr any;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
	};
	socklen_t size;
};

/* The wire lasts as long as the program. */
void pinfold_wire_open(void);

struct endpoint pinfold_wire_endpoint(const char *address, int port);

/* Makes a socket on the far machine or on this one. */
int pinfold_wire_socket(bool far, int family, int type);

/* Listens on a port of every address, of both families. The socket never blocks. */
int pinfold_wire_serve(bool far, int type, int port);

/* Takes the connections or the data that have come, and returns how many there were. */
int pinfold_wire_drain(int fd);

#endif
