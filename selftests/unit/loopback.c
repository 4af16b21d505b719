// SPDX-License-Identifier: GPL-2.0-only
#include "loopback.h"

#include "proxy/netstack.h"
#include "proxy/tcp.h"
#include "util/cleanup.h"

int pinfold_loopback_dial(uint16_t port)
{
	struct sockaddr_in to = { AF_INET, htons(port), .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (connect(fd, &to, sizeof(to)))
		abort();
	return fd;
}

uint64_t pinfold_loopback_cgroup_id(void)
{
	struct pinfold_netstack netstack __cleanup(pinfold_netstack_close) = {};
	struct pinfold_client_socket found;
	struct sockaddr_in from, to;
	socklen_t size = sizeof(from);
	struct pinfold_error err;
	uint16_t port = 0;
	int listener __close = pinfold_tcp_listen(&port, &err);
	int client __close = pinfold_loopback_dial(port);

	if (listener < 0 || getsockname(client, &from, &size) || getpeername(client, &to, &size) ||
	    pinfold_netstack_open(&netstack, &err) ||
	    !pinfold_netstack_find_client(&netstack, &from, &to, &found))
		abort();
	return found.cgroup_id;
}
